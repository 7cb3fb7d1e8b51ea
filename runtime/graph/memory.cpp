#include "runtime/graph/memory.hpp"

#include "runtime/graph/allocation.hpp"
#include "runtime/graph/parallel.hpp"

namespace rhizome::graph {

std::optional<std::uint64_t> Memory::arrayLength(Address address, const Plan& element) const {
  const std::optional<Allocation> block = allocationAt(address);
  if (!block || !block->heapForm) return std::nullopt;
  return lengthOfNewArray(block->start, block->end - block->start, address, element);
}

void writeChanges(std::byte* to, const std::byte* before, const std::byte* after, std::uint64_t size) noexcept {
  inParallelOrAlone((size + bytesPerTask - 1) / bytesPerTask, [&](std::uint64_t task) {
    std::uint64_t done = task * bytesPerTask;
    const std::uint64_t end = std::min(size, done + bytesPerTask);
    if (std::memcmp(before + done, after + done, end - done) == 0) return;
    for (; done + sizeof(Address) <= end; done += sizeof(Address)) {
      const Address was = load(before + done);
      const Address now = load(after + done);
      if (was != now) writeChangedBytes(to + done, was ^ now, now);
    }
    for (; done < end; ++done)
      if (before[done] != after[done]) to[done] = after[done];
  });
}

}  // namespace rhizome::graph
