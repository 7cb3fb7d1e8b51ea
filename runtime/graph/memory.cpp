#include "runtime/graph/memory.hpp"

namespace rhizome::graph {

void writeChanges(std::byte* to, const std::byte* before, const std::byte* after, std::uint64_t size) noexcept {
  if (std::memcmp(before, after, size) == 0) return;
  std::uint64_t done = 0;
  for (; done + sizeof(Address) <= size; done += sizeof(Address))
    if (load(before + done) != load(after + done)) store(to + done, load(after + done));
  for (; done < size; ++done)
    if (before[done] != after[done]) to[done] = after[done];
}

}  // namespace rhizome::graph
