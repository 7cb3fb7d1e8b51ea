#include "runtime/traverse/teardown.hpp"

#include "runtime/support/heap_blocks.hpp"
#include "runtime/support/page_table.hpp"
#include "runtime/traverse/traversal.hpp"
#include "runtime/types/transients.hpp"

namespace rhizome::runtime {
namespace {

/// A control block from `make_shared<T[]>` has no block of its own, unless it is a copy of Rhizome's.
bool isInElementsBlock(const Region& region) {
  if (region.plan->type->libraryName != "std::_Sp_counted_array") return false;
  const std::optional<HeapBlock> block = heapBlockAt(region.address);
  return !block || block->start != region.address;
}

constexpr std::uint32_t blockTag = 0;
constexpr std::uint32_t slotTag = 1;

/// Calls `visit` with the type and the address of each transient member that the view has skipped.
template <class Visit>
void forEachTransient(const Traversal& found, Visit visit) {
  for (const Region& region : found.regions)
    if (region.ownership != Ownership::UnusedView)
      forEachSlot(region, [&](const Rule& rule, Address slot) {
        if (rule.transientType() != format::none) visit(rule.transientType(), slot);
      });
}

/// The blocks and the slots that live on, because some control block has more owners than the graph accounts for.
AddressSet findSurvivors(const Plans& ownedOnly, const Memory& memory, const Traversal& all, ShareCounts inside) {
  for (const SharedPointer& share : all.shares) inside[share.controlBlock].strong += share.counts().strong;
  std::vector<Region> roots;
  for (const Region& region : all.regions)
    if (region.ownership == Ownership::Shared && countsAt(region.address).strong > inside[region.address].strong)
      roots.push_back({.address = region.address, .plan = region.plan, .ownership = Ownership::Shared});

  const Traversal reached = traverse(ownedOnly, memory, roots, Follow::Owners);
  AddressSet survivors;
  for (const Region& region : reached.regions)
    if (region.isBlock()) survivors.insert(region.address, blockTag);
  for (const SharedPointer& share : reached.shares) survivors.insert(share.slot, slotTag);
  if (ownedOnly.skipsTransients())
    forEachTransient(reached, [&](format::TypeId, Address slot) { survivors.insert(slot, slotTag); });
  return survivors;
}

/// Such a member may have kept other objects alive, whose own are destroyed in the next round.
void destroyTransients(const Plans& ownedOnly, const Memory& memory, std::span<const Region> roots,
                       const ShareCounts& released) {
  AddressSet destroyed;
  for (bool mayBeMore = ownedOnly.skipsTransients(); std::exchange(mayBeMore, false);) {
    const Traversal all = traverse(ownedOnly, memory, roots, Follow::OwnersAndViews);
    const AddressSet survivors = findSurvivors(ownedOnly, memory, all, released);
    forEachTransient(all, [&](format::TypeId type, Address slot) {
      if (survivors.contains(slot, slotTag) || !destroyed.insert(slot, slotTag)) return;
      destroyTransient(ownedOnly.module(), type, slot);
      mayBeMore = !released.empty() || !all.shares.empty();
    });
  }
}

/// Gives up references to a control block, and returns whether they were the last.
bool releaseCounts(Address controlBlock, Counts counts) {
  auto [strong, weak] = counts;
  if (strong > 0 && adjustCounts(controlBlock, {-strong, 0}).strong == strong) ++weak;
  return weak > 0 && adjustCounts(controlBlock, {0, -weak}).weak == weak;
}

}  // namespace

BlockForm OwnedObjects::formOfCopy(BlockForm original) {
  if (original.resource != 0 && !isNewDeleteResource(original.resource)) original.resource = addressOf(&resource);
  return original;
}

void OwnedObjects::forget(const std::map<Address, Address>& freed) {
  blocks.releaseIf([&](Address block) { return freed.contains(block); });
  std::erase_if(objects, [&](const Region& object) {
    const auto next = freed.upper_bound(object.address);
    return next != freed.begin() && object.address < std::prev(next)->second;
  });
}

void tearDown(const Plans& ownedOnly, const Memory& memory, OwnedObjects& owned) {
  std::vector<Region> roots = owned.objects;
  ShareCounts released;
  for (const auto& [controlBlock, type, counts] : owned.externalOwners) {
    roots.push_back({.address = controlBlock, .plan = &ownedOnly.of(type), .ownership = Ownership::Shared});
    released[controlBlock] = counts;
  }
  destroyTransients(ownedOnly, memory, roots, released);
  const Traversal all = traverse(ownedOnly, memory, roots, Follow::OwnersAndViews);
  const AddressSet survivors = findSurvivors(ownedOnly, memory, all, released);

  // A container or smart pointer may since have adopted one of `owned.blocks`, which must not be freed twice.
  AddressSet adopted;
  for (const Region& region : all.regions)
    if (region.isBlock() && region.resource == 0) adopted.insert(region.address, blockTag);
  owned.blocks.releaseIf([&](Address block) { return adopted.contains(block, blockTag); });

  for (const SharedPointer& share : all.shares)
    if (!survivors.contains(share.slot, slotTag))
      released[share.controlBlock] = released[share.controlBlock] + share.counts();
  AddressSet freed;
  for (const Region& region : all.regions) {
    const bool isFreed = region.ownership == Ownership::Shared
                             ? releaseCounts(region.address, released[region.address])
                             : region.isBlock() && !survivors.contains(region.address, blockTag);
    if (isInElementsBlock(region)) continue;
    // A destroyed element that was copied with its array may still name a block that is now another's.
    if (isFreed && freed.insert(region.address, blockTag)) freeBlock(region.address, region.blockForm());
  }
}

}  // namespace rhizome::runtime
