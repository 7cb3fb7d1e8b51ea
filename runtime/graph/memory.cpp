#include "runtime/graph/memory.hpp"

#include "runtime/graph/parallel.hpp"

namespace rhizome::graph {

void writeChanges(std::byte* to, const std::byte* before, const std::byte* after, std::uint64_t size) noexcept {
  inParallelOrAlone((size + bytesPerTask - 1) / bytesPerTask, [&](std::uint64_t task) {
    std::uint64_t done = task * bytesPerTask;
    const std::uint64_t end = std::min(size, done + bytesPerTask);
    if (std::memcmp(before + done, after + done, end - done) == 0) return;
    for (; done + sizeof(Address) <= end; done += sizeof(Address))
      if (load(before + done) != load(after + done)) store(to + done, load(after + done));
    for (; done < end; ++done)
      if (before[done] != after[done]) to[done] = after[done];
  });
}

}  // namespace rhizome::graph
