#include "runtime/traverse/pointee_check.hpp"

#include <algorithm>

namespace rhizome::runtime {

PointeeCheck::Target PointeeCheck::targetOf(const Region& region, bool isForKernel) {
  const bool isView = region.ownership == Ownership::View;
  const std::optional<Allocation> declared = isView ? std::nullopt : declaredArrayAt(region.address);
  if (declared) return region.end() <= declared->end ? Target::Object : Target::Position;

  const std::optional<Allocation> allocation = allocationAt(region.address);
  const bool fits =
      allocation && region.count <= (allocation->end - region.address) / std::max<std::uint64_t>(region.plan->size, 1);
  if (allocation && !fits && !isView) return Target::Position;
  if (region.mayBeUninitialized && !fits && !probe_.isReadable(region.address, region.size())) return Target::Nothing;

  const bool fills = fits && allocation->liesWithin(region.address, region.end());
  const bool mayBeSpare = !fills || (isForKernel && allocation->mayHaveSpareCapacity());
  const bool isInDoubt = !isView && !region.plan->isFlat() && (region.mayBeUninitialized || mayBeSpare);
  const bool mayBeDestroyed = allocation && allocation->mayHaveSpareCapacity() && !fills;
  if (isInDoubt && probe_.inspect(*region.plan, region.address, mayBeDestroyed) == Probe::Finding::Invalid)
    return Target::Position;
  return fills ? Target::Allocation : Target::Object;
}

void forEachDeclaredArray(const Region& region, ArrayVisitor visit) {
  const auto add = [](void* context, const void* data, std::size_t bytes) {
    if (data) (*static_cast<ArrayVisitor*>(context))(addressOf(data), bytes);
  };
  if (region.plan->arrayListers.empty()) return;
  for (Address object = region.address; object < region.end(); object += region.plan->size)
    for (const auto& [offset, list] : region.plan->arrayListers) list(hostBytes(object + offset), &visit, add);
}

void PointeeCheck::requireAlive(const Region& region) const {
  if (region.size() == 0 || region.mayBeUninitialized || !(region.isBlock() || region.isBorrowed())) return;
  if (const std::optional<HeapBlock> block = heapBlockAt(region.address)) {
    if (region.ownership == Ownership::View && region.end() > block->start + block->size)
      throw CopyError("it reaches past the end of its heap block; give it the array's real length");
    return;
  }
  // An array whose indices start at 1 has its pointer just before it.
  const std::optional<HeapBlock> next = heapBlockAt(region.address + region.plan->size);
  if (region.isIndexed && next && next->start == region.address + region.plan->size) return;
  if (isFreeHeapMemory(region.address) || !probe_.isReadable(region.address, region.size()))
    throw CopyError("it leads to memory that the host has freed, or never had; point it elsewhere, or make it null");
}

void PointeeCheck::noteDeclaredArrays(const Region& region) {
  if (region.plan->arrayListers.empty()) return;
  forEachDeclaredArray(
      region, [&](Address start, std::uint64_t size) { declared_[start] = std::max(declared_[start], start + size); });
}

std::optional<Allocation> PointeeCheck::declaredArrayAt(Address address) const {
  const std::optional<Allocation> array = declaredArrayBefore(address, {});
  return array && address <= array->end ? array : std::nullopt;
}

std::optional<Allocation> PointeeCheck::declaredArrayBefore(Address address, const Allocation& allocation) const {
  const auto next = declared_.upper_bound(address);
  if (next == declared_.begin() || std::prev(next)->first < allocation.start) return std::nullopt;
  return Allocation{std::prev(next)->first, std::prev(next)->second, std::nullopt};
}

}  // namespace rhizome::runtime
