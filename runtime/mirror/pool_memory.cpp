#include "runtime/mirror/pool_memory.hpp"

#include <set>

#include "runtime/traverse/pools.hpp"
#include "runtime/types/allocators.hpp"

namespace rhizome::runtime::mirror {
namespace {

void addTargetsOfAllocator(const Plan* container, Address at, std::set<Address>& targets) {
  if (!container || !container->allocator) return;
  for (const Subobject& part : container->parts)
    if (part.isBookkeeping)
      for (const Word& word : part.plan->words) targets.insert(load(hostBytes(at + part.offset + word.offset)));
}

}  // namespace

PoolMemory::PoolMemory(const Plans& plans, std::span<const Region> regions)
    : whole_(&plans.module().plans(nullptr)), usedByAllocators_(pooledBlocksIn(regions)) {
  const auto hasAllocator = [](const Slot& slot) { return slot.rule->plan() && slot.rule->plan()->allocator; };
  std::set<Address> arenas;
  for (const Region& region : regions)
    if (std::ranges::any_of(region.plan->slots, hasAllocator))
      forEachSlot(region, [&](const Rule& rule, Address slot) { addTargetsOfAllocator(rule.plan(), slot, arenas); });

  for (const Region& arena : regions) {
    if (arena.ownership != Ownership::Pointee || !arenas.contains(arena.address)) continue;
    usedByAllocators_.add(arena.bytes());
    forEachWordOffset(arena, [&](std::uint64_t offset) {
      usedByAllocators_.add(AddressRange::of(load(hostBytes(arena.address + offset)), 1));
    });
  }
}

bool PoolMemory::isIn(const Region& objects) const {
  if (objects.size() < sizeof(Address) || objects.plan->rule || !usedByAllocators_.meets(objects.bytes())) return false;
  if (objects.plan->size == 1 || isByteArray(*objects.plan)) return true;
  const Plan& plan = objects.plan->typeId == format::none ? *objects.plan : whole_->of(objects.plan->typeId);
  for (Address at = objects.address; at < objects.end(); at += plan.size)
    for (const Subobject& part : plan.parts)
      if (isIn({.address = at + part.offset, .plan = part.plan, .count = part.objectCount()})) return true;
  return false;
}

}  // namespace rhizome::runtime::mirror
