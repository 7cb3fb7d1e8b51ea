#include "runtime/traverse/teardown.hpp"

#include "runtime/support/heap_blocks.hpp"
#include "runtime/support/page_table.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {
namespace {

/// A control block from `make_shared<T[]>` has no block of its own, unless it is a copy of Rhizome's.
bool isInElementsBlock(const Region& region) {
  if (region.plan->type->libraryName != "std::_Sp_counted_array") return false;
  const std::optional<HeapBlock> block = heapBlockAt(region.address);
  return !block || block->start != region.address;
}

class Teardown {
 public:
  Teardown(const Plans& ownedOnly, const Memory& memory, const OwnedObjects& owned) {
    std::vector<Region> roots = owned.objects;
    for (const Retainer& retainer : owned.retainers) {
      roots.push_back(
          {.address = retainer.controlBlock, .plan = &ownedOnly.of(retainer.type), .ownership = Ownership::Shared});
      released_[retainer.controlBlock] = retainer.counts;
    }
    all_ = traverse(ownedOnly, memory, roots, Follow::OwnersAndViews);
    spare(traverse(ownedOnly, memory, heldFromOutside(), Follow::Owners));
  }

  void run(Blocks& loose) {
    // An owner may have adopted one of the loose blocks since.
    AddressSet owned;
    for (const Region& region : all_.regions)
      if (region.isBlock()) owned.insert(region.address, blockTag);
    loose.releaseIf([&](Address block) { return owned.contains(block, blockTag); });

    for (const Share& share : all_.shares)
      if (!spared_.contains(share.slot, slotTag))
        released_[share.controlBlock] = released_[share.controlBlock] + share.counts();
    AddressSet freed;
    for (const Region& region : all_.regions) {
      const bool isFreed = region.ownership == Ownership::Shared
                               ? release(region.address)
                               : region.isBlock() && !spared_.contains(region.address, blockTag);
      if (isInElementsBlock(region)) continue;
      // A destroyed element that was copied with its array may still name a block that is now another's.
      if (isFreed && freed.insert(region.address, blockTag)) freeBlock(region.address, region.blockForm());
    }
  }

 private:
  static constexpr std::uint32_t blockTag = 0;
  static constexpr std::uint32_t slotTag = 1;

  /// The control blocks that have more owners than the graph accounts for.
  [[nodiscard]] std::vector<Region> heldFromOutside() const {
    ShareCounts inside = released_;
    for (const Share& share : all_.shares) inside[share.controlBlock].strong += share.isWeak ? 0 : 1;
    std::vector<Region> held;
    for (const Region& region : all_.regions) {
      if (region.ownership != Ownership::Shared || countsAt(region.address).strong <= inside[region.address].strong)
        continue;
      held.push_back({.address = region.address, .plan = region.plan, .ownership = Ownership::Shared});
    }
    return held;
  }

  void spare(const Traversal& survivors) {
    for (const Region& region : survivors.regions)
      if (region.isBlock()) spared_.insert(region.address, blockTag);
    for (const Share& share : survivors.shares) spared_.insert(share.slot, slotTag);
  }

  /// Returns whether those were the last references.
  bool release(Address controlBlock) {
    auto [strong, weak] = released_[controlBlock];
    if (strong > 0 && adjustCounts(controlBlock, {-strong, 0}).strong == strong) ++weak;
    return weak > 0 && adjustCounts(controlBlock, {0, -weak}).weak == weak;
  }

  Traversal all_;
  AddressSet spared_;
  ShareCounts released_;
};

}  // namespace

void tearDown(const Plans& ownedOnly, const Memory& memory, OwnedObjects& owned) {
  Teardown(ownedOnly, memory, owned).run(owned.blocks);
}

}  // namespace rhizome::runtime
