// Goes down from the objects that nothing owns, and drops references as their destructors would. Each control block
// that is met keeps one strong and one weak reference until the end, so no destructor can free it meanwhile. Nothing is
// freed before the end either, since the destructor of an added object may still read it.
#include "runtime/traverse/teardown.hpp"

#include <deque>

#include "runtime/support/heap_blocks.hpp"
#include "runtime/traverse/added_objects.hpp"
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

/// Returns whether the strong count was `from`.
bool replaceStrongCount(Address controlBlock, std::int32_t from, std::int32_t to) {
  return std::atomic_ref(countsAt(controlBlock).strong).compare_exchange_strong(from, to);
}

/// All strong owners together have one weak reference.
void dropLastOwner(Address controlBlock) {
  if (adjustCounts(controlBlock, {-1, 0}).strong == 1) adjustCounts(controlBlock, {0, -1});
}

class Teardown final : private Tracer {
 public:
  Teardown(const Plans& ownedOnly, const Memory& memory, OwnedObjects& owned, const Provenance* provenance)
      : plans_(ownedOnly), memory_(memory), owned_(owned), provenance_(provenance), held_(owned.externalOwners) {
    if (provenance) added_.emplace(ownedOnly, *provenance, slots_);
  }

  void run() {
    std::erase_if(held_, [](const ExternalOwner& owner) { return owner.controlBlock == 0; });
    for (const auto& [controlBlock, counts] : held_) hold(controlBlock, counts);
    for (const Region& objects : owned_.objects) {
      if (provenance_ && provenance_->isFreed(objects.from)) continue;
      pending_.push_back(objects);
      drain();
    }
    do endUnowned();
    while (endCycles());
    for (const ExternalOwner& owner : held_) release(owner.controlBlock);
    // A container or smart pointer may since have adopted one of `owned.blocks`, which must not be freed twice.
    owned_.blocks.releaseIf([&](Address block) {
      return is(block, Freed) || is(block, Surviving) || (provenance_ && provenance_->isFreed(block));
    });
    for (const auto& [address, form] : unused_) freeBlock(address, form);
  }

 private:
  /// An object that has `Ended` is gone. If it has `EndedInCycle`, its strong count is still to be cleared.
  enum Mark : std::uint8_t { Held, Added, Ended, EndedInCycle, Surviving, Freed };

  [[nodiscard]] bool is(Address block, Mark mark) const { return marks_.contains(block, mark); }

  /// Exchanges `counts` for one reference of each kind, or only a weak one if the object has expired.
  void hold(Address controlBlock, Counts counts) {
    marks_.insert(controlBlock, Held);
    std::int32_t strong = counts.strong;
    while (counts.strong == 0 && (strong = loadCounts(hostBytes(controlBlock)).strong) != 0 &&
           !replaceStrongCount(controlBlock, strong, strong + 1)) {
    }
    if (strong == 0) marks_.insert(controlBlock, Ended);
    if (counts.strong > 1 || counts.weak != 1)
      adjustCounts(controlBlock, {std::min(1 - counts.strong, 0), 1 - counts.weak});
  }

  void reach(const Region& region) override {
    if (region.isBorrowed()) return;
    if (region.ownership != Ownership::Shared) {
      Region admitted = region;
      if (memory_.admit(admitted)) add(admitted);
      return;
    }
    const Counts counts = SharedPointer{.isWeak = region.isWeak}.counts();
    if (is(region.address, Held)) {
      if (adjustCounts(region.address, Counts() - counts).strong == 2 && !region.isWeak)
        unowned_.push_back(region.address);
    } else if (Region admitted = region; memory_.admit(admitted)) {
      held_.push_back({region.address, counts});
      if (provenance_) marks_.insert(region.address, Added);
      hold(region.address, counts);
      unowned_.push_back(region.address);
    }
  }

  void add(Region region) try {
    if (region.isPolymorphic()) region = completeObject(plans_, memory_, region);
    // The elements from `make_shared<T[]>` stay as long as their control block.
    if (region.isBlock() && !region.isSharedArray) freeLater(region);
    if (region.count != 0 && (!region.plan->slots.empty() || (added_ && added_->mayBeIn(*region.plan))))
      pending_.push_back(region);
  } catch (const CopyError&) {  // NOLINT(bugprone-empty-catch): an object of an unknown class is left alone.
  }

  /// A destroyed element that was copied with its array may still name a block that is now another's.
  void freeLater(const Region& block) {
    if (marks_.insert(block.address, Freed)) unused_.push_back({block.address, block.blockForm()});
  }

  /// One object at a time, so that the stack stays short.
  void drain() {
    while (!pending_.empty() || !unowned_.empty()) {
      if (pending_.empty()) {
        const Address controlBlock = unowned_.back();
        unowned_.pop_back();
        endIfUnowned(controlBlock);
        continue;
      }
      Region& rest = pending_.back();
      const Plan& plan = *rest.plan;
      const Address object = std::exchange(rest.address, rest.address + plan.size);
      if (rest.count-- <= 1) pending_.pop_back();
      destroy(plan, object);
    }
  }

  void destroy(const Plan& plan, Address object) {
    if (added_) added_->destroyIn(plan, object);
    for (const auto& [offset, rule] : plan.slots) {
      if (!slots_.insert(object + offset, rule->id())) continue;
      if (rule->transientType() != format::none)
        destroyTransient(plans_.module(), rule->transientType(), object + offset);
      else
        trace(*rule, object + offset, *this);
    }
  }

  void trace(const Rule& rule, Address slot, Tracer& tracer) const try {
    rule.trace(memory_, slot, tracer);
  } catch (const CopyError&) {  // NOLINT(bugprone-empty-catch): what cannot be looked into is left alone.
  }

  /// Nothing if no table describes its class.
  [[nodiscard]] std::optional<Region> regionOf(Address controlBlock) const try {
    return completeObject(plans_, memory_,
                          {.address = controlBlock, .plan = &plans_.byte(), .ownership = Ownership::Shared});
  } catch (const CopyError&) {
    return std::nullopt;
  }

  /// Returns whether nothing but this still owned its object.
  bool endIfUnowned(Address controlBlock) {
    if (loadCounts(hostBytes(controlBlock)).strong != 1 || is(controlBlock, Ended)) return false;
    marks_.insert(controlBlock, Ended);
    if (is(controlBlock, Added)) {
      releaseShare(controlBlock);
      return true;
    }
    // Its rule reaches nothing once the count is 0.
    if (const std::optional<Region> block = regionOf(controlBlock)) destroy(*block->plan, controlBlock);
    dropLastOwner(controlBlock);
    return true;
  }

  /// The destructor of a transient member or of an added object drops references unseen.
  void endUnowned() {
    for (bool hasEndedAny = true; std::exchange(hasEndedAny, false);)
      for (std::size_t next = 0; next < held_.size();) {
        hasEndedAny = endIfUnowned(held_[next++].controlBlock) || hasEndedAny;
        drain();
      }
  }

  /// What is left lives on if some control block has more owners than the rest accounts for. Returns whether there was
  /// anything else.
  bool endCycles() {
    std::vector<Region> left;
    for (const ExternalOwner& owner : held_)
      if (const auto block = is(owner.controlBlock, Ended) ? std::nullopt : regionOf(owner.controlBlock))
        left.push_back(*block);
    if (left.empty()) return false;
    const Traversal all = traverse(plans_, memory_, left, Follow::Owners);
    ShareCounts inside = countShares(all.shares);
    std::vector<Region> outside;
    for (const Region& region : all.regions)
      if (region.ownership == Ownership::Shared &&
          loadCounts(hostBytes(region.address)).strong >
              inside[region.address].strong + (is(region.address, Held) ? 1 : 0))
        outside.push_back({.address = region.address, .plan = region.plan, .ownership = Ownership::Shared});
    for (const Region& region : traverse(plans_, memory_, outside, Follow::Owners).regions)
      if ((region.isBlock() && region.resource == 0) || region.ownership == Ownership::Shared)
        marks_.insert(region.address, Surviving);

    std::erase_if(left, [&](const Region& block) { return is(block.address, Surviving); });
    for (const Region& block : left) {
      if (!marks_.insert(block.address, Ended)) continue;
      marks_.insert(block.address, EndedInCycle);
      destroy(*block.plan, block.address);
      drain();
    }
    return !left.empty();
  }

  void release(Address controlBlock) {
    if (is(controlBlock, EndedInCycle)) {
      dropLastOwner(controlBlock);
    } else if (!is(controlBlock, Ended)) {
      releaseShare(controlBlock);
    }
    if (is(controlBlock, Added)) return releaseWeakShare(controlBlock);
    if (adjustCounts(controlBlock, {0, -1}).weak != 1) return;
    const std::optional<Region> block = regionOf(controlBlock);
    if (!block) return;
    Contents elements;
    if (block->plan->rule) trace(*block->plan->rule, controlBlock, elements);
    for (const Region& array : elements.regions()) freeLater(array);
    if (!isInElementsBlock(*block)) freeLater(*block);
  }

  const Plans& plans_;
  const Memory& memory_;
  OwnedObjects& owned_;
  const Provenance* provenance_;
  PooledVector<ExternalOwner>& held_;
  AddressSet marks_;
  AddressSet slots_;  ///< Those that are finished. Objects that nothing owns may overlap.
  std::optional<AddedObjects> added_;
  std::vector<Region> pending_;
  std::vector<Address> unowned_;  ///< Control blocks that may have lost their last other owner.
  std::deque<Block> unused_;
};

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

void tearDown(const Plans& ownedOnly, const Memory& memory, OwnedObjects& owned, const Provenance* provenance) {
  Teardown(ownedOnly, memory, owned, provenance).run();
}

}  // namespace rhizome::runtime
