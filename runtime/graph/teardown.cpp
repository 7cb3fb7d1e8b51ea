#include "runtime/graph/teardown.hpp"

#include <atomic>
#include <boost/unordered_map.hpp>

#include "runtime/graph/heap_blocks.hpp"
#include "runtime/graph/page_table.hpp"
#include "runtime/graph/survey.hpp"

namespace rhizome::graph {
namespace {

Counts& countsAt(Address controlBlock) { return *reinterpret_cast<Counts*>(hostBytes(controlBlock + countsOffset)); }

/// A control block from `make_shared<T[]>` has no block of its own, unless it is a copy of Rhizome's.
bool isInElementsBlock(const Region& region) {
  if (region.plan->type->libraryName != "std::_Sp_counted_array") return false;
  const std::optional<HeapBlock> block = heapBlockAt(region.address);
  return !block || block->start != region.address;
}

class Teardown {
 public:
  Teardown(const Plans& idle, const Memory& memory, const Holdings& holdings) {
    std::vector<Region> roots = holdings.objects;
    for (const Retainer& retainer : holdings.retainers) {
      roots.push_back({.address = retainer.controlBlock, .plan = &idle.of(retainer.type), .hold = Hold::Shared});
      released_[retainer.controlBlock] = retainer.counts;
    }
    all_ = survey(idle, memory, roots, Follow::Dormant);
    spare(survey(idle, memory, heldFromOutside(), Follow::Owners));
  }

  void run(Blocks& loose) {
    // An owner may have adopted one of the loose blocks since.
    AddressSet owned;
    for (const Region& region : all_.regions)
      if (region.isBlock()) owned.insert(region.address, blockTag);
    loose.releaseIf([&](Address block) { return owned.contains(block, blockTag); });

    for (const Share& share : all_.shares)
      if (!spared_.contains(share.slot, slotTag)) {
        Counts& counts = released_[share.controlBlock];
        ++(share.isWeak ? counts.weak : counts.strong);
      }
    AddressSet freed;
    for (const Region& region : all_.regions) {
      const bool isFreed = region.hold == Hold::Shared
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
    boost::unordered_map<Address, Counts> inside = released_;
    for (const Share& share : all_.shares) inside[share.controlBlock].strong += share.isWeak ? 0 : 1;
    std::vector<Region> held;
    for (const Region& region : all_.regions) {
      if (region.hold != Hold::Shared || countsAt(region.address).strong <= inside[region.address].strong) continue;
      held.push_back({.address = region.address, .plan = region.plan, .hold = Hold::Shared});
    }
    return held;
  }

  void spare(const Survey& survivors) {
    for (const Region& region : survivors.regions)
      if (region.isBlock()) spared_.insert(region.address, blockTag);
    for (const Share& share : survivors.shares) spared_.insert(share.slot, slotTag);
  }

  /// Returns whether those were the last references.
  bool release(Address controlBlock) {
    auto [strong, weak] = released_[controlBlock];
    Counts& counts = countsAt(controlBlock);
    if (strong > 0 && std::atomic_ref(counts.strong).fetch_sub(strong) == strong) ++weak;
    return weak > 0 && std::atomic_ref(counts.weak).fetch_sub(weak) == weak;
  }

  Survey all_;
  AddressSet spared_;
  boost::unordered_map<Address, Counts> released_;
};

}  // namespace

void tearDown(const Plans& idle, const Memory& memory, Holdings& holdings) {
  Teardown(idle, memory, holdings).run(holdings.blocks);
}

}  // namespace rhizome::graph
