#include "runtime/graph/memory.hpp"

#include "runtime/graph/parallel.hpp"

namespace rhizome::graph {

void writeChanges(std::byte* to, const std::byte* before, const std::byte* after, std::uint64_t size) noexcept {
  inParallelRuns(size, bytesPerTask, [&](std::uint64_t done, std::uint64_t end) {
    if (std::memcmp(before + done, after + done, end - done) == 0) return;
    for (; done + sizeof(Address) <= end; done += sizeof(Address))
      if (load(before + done) != load(after + done)) store(to + done, load(after + done));
    for (; done < end; ++done)
      if (before[done] != after[done]) to[done] = after[done];
  });
}

}  // namespace rhizome::graph
