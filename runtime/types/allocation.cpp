#include "runtime/types/allocation.hpp"

#include <algorithm>

#include "runtime/support/heap_blocks.hpp"
#include "runtime/support/static_storage.hpp"

namespace rhizome::runtime {

std::optional<Allocation> allocationAt(Address address) {
  if (const std::optional<HeapBlock> block = heapBlockAt(address))
    return Allocation{block->start, block->start + block->size, block->form};
  if (const std::optional<StaticObject> variable = staticObjectAt(address))
    return Allocation{variable->start, variable->start + variable->size, std::nullopt};
  return std::nullopt;
}

bool liesBetweenVariables(Address address) {
  const std::optional<StaticObject> next = staticObjectAt(address);
  const std::optional<StaticObject> before =
      next && next->start == address ? staticObjectAt(address - 1) : std::nullopt;
  return before && before->start + before->size == address;
}

std::optional<std::uint64_t> Memory::arrayLength(Address address, const Plan& element) const {
  const std::optional<Allocation> block = allocationAt(address);
  if (!block || !block->heapForm) return std::nullopt;
  return lengthOfNewArray(block->start, block->end - block->start, address, element);
}

std::optional<HeapAllocation> Memory::heapBlockAround(Address address) const {
  const std::optional<HeapBlock> block = heapBlockAt(address);
  if (!block) return std::nullopt;
  return HeapAllocation{AddressRange::of(block->start, block->size), {block->alignmentBits, block->form}};
}

std::uint64_t cookieBytes(const Plan& element) {
  return element.type->hasTrivialDestructor ? 0 : std::max<std::uint64_t>(sizeof(std::size_t), element.alignment);
}

std::optional<std::uint64_t> lengthOfNewArray(Address block, std::uint64_t size, Address first, const Plan& element) {
  if (element.size == 0 || first != block + cookieBytes(element) || first > block + size) return std::nullopt;
  return (block + size - first) / element.size;
}

}  // namespace rhizome::runtime
