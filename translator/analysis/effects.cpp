// Collects the places of all accesses from the points-to analysis, and then compares reads with writes.
#include "translator/analysis/effects.hpp"

#include <llvm/ADT/IntEqClasses.h>

#include <span>

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/points_to.hpp"

namespace rhizome::translator {
namespace {

using format::Access;
using format::Place;

class EffectFinder {
 public:
  explicit EffectFinder(const PointsTo& origins) : pointsTo_(origins), scopes_(origins.entries().size()) {}

  KernelEffects run() {
    for (llvm::Function* function : pointsTo_.functions())
      for (llvm::BasicBlock* block : llvm::depth_first(function))
        for (llvm::Instruction& instruction : *block) collect(instruction);
    for (const Use& use : uses_)
      for (const Place& place : use.places) (use.isWrite ? writes_ : reads_).insert(place);

    found_.table.isKnown = true;
    listed(0);
    for (auto next = uses_.begin(); next != uses_.end();) {
      const auto end =
          std::find_if(next, uses_.end(), [&](const Use& use) { return use.instruction != next->instruction; });
      describe({next, end});
      next = end;
    }
    found_.table.accesses.assign(accesses_.begin(), accesses_.end());
    return std::move(found_);
  }

 private:
  struct Use {
    llvm::Instruction* instruction;
    llvm::SmallVector<Place, 2> places;
    std::uint64_t size;
    bool isWrite;
    bool mayBeLocal;
    bool isUnknown;
  };

  void collect(llvm::Instruction& instruction) {
    for (const MemoryAccess& access : memoryAccessesOf(instruction)) {
      const PointsToSet targets = pointsTo_.of(*access.pointer);
      const Use& use = uses_.emplace_back(Use{&instruction, targets.places(access.size), access.size, access.isWrite,
                                              !targets.locals.empty(), targets.isUnknown});
      hasUnknownReads_ |= use.isUnknown;
      for (const Place& place : use.places) scopes_.join(use.places.front().origin, place.origin);
    }
  }

  /// Classifies one instruction, from all its `uses` of memory.
  void describe(std::span<const Use> uses) {
    llvm::Instruction& instruction = *uses.front().instruction;
    TracedAccess traced{.instruction = &instruction, .scopes = {}, .place = {}};
    for (const Use& use : uses) {
      const auto isApartFrom = [&](const std::set<Place>& others) {
        return llvm::none_of(use.places, [&](const Place& place) { return mayOverlap(place, others); });
      };
      const bool isPlain = !use.places.empty() && !use.mayBeLocal && !use.isUnknown && !instruction.isAtomic() &&
                           !instruction.isVolatile();
      const bool isReadOnly = isPlain && llvm::isa<llvm::LoadInst>(instruction) && isApartFrom(writes_);
      traced.isReadOnly |= isReadOnly;
      traced.isUnread |= isPlain && use.isWrite && !hasUnknownReads_ && isApartFrom(reads_);
      if (uses.size() == 1 && use.places.size() == 1 && use.places[0].size == use.size)
        traced.place = relisted(use.places[0]);
      if (use.mayBeLocal) traced.scopes.insert(format::none);
      const auto kind = use.isWrite ? Access::Kind::Write : isReadOnly ? Access::Kind::ReadOnly : Access::Kind::Read;
      for (const Place& place : use.places) {
        traced.scopes.insert(scopes_.findLeader(place.origin));
        accesses_.insert(
            {kind, use.isWrite && isTypedAccess(instruction), scopes_.findLeader(place.origin), relisted(place)});
      }
    }
    if (llvm::none_of(uses, std::mem_fn(&Use::isUnknown)) && !traced.scopes.empty())
      found_.accesses.push_back(std::move(traced));
  }

  bool mayOverlap(const Place& place, const std::set<Place>& others) const {
    const auto endOf = [](const Place& one) { return one.offset + static_cast<std::int64_t>(one.size); };
    return llvm::any_of(others, [&](const Place& other) {
      if (other.origin != place.origin) return scopes_.findLeader(other.origin) == scopes_.findLeader(place.origin);
      return !place.isBounded() || !other.isBounded() || (place.offset < endOf(other) && other.offset < endOf(place));
    });
  }

  Place relisted(Place place) {
    place.origin = listed(place.origin);
    return place;
  }

  /// The index in the result's table of a points-to origin, which is added on first use.
  std::uint32_t listed(std::uint32_t index) {
    if (const auto known = listed_.find(index); known != listed_.end()) return known->second;
    auto [origin, isTyped, leadsToItself] = pointsTo_.entries()[index];
    if (origin.kind >= format::Origin::Kind::Pointee) {
      origin.holder = relisted(origin.holder);
      accesses_.insert({Access::Kind::Follow, isTyped, 0, origin.holder});
    }
    const std::uint32_t added = listed_[index] = found_.table.origins.size();
    found_.table.origins.push_back(origin);
    if (leadsToItself) accesses_.insert({Access::Kind::Follow, isTyped, 0, {added, 0, 0}});
    return added;
  }

  const PointsTo& pointsTo_;
  llvm::IntEqClasses scopes_;
  std::vector<Use> uses_;
  std::set<Place> reads_;
  std::set<Place> writes_;
  bool hasUnknownReads_ = false;
  std::map<std::uint32_t, std::uint32_t> listed_;
  std::set<Access> accesses_;
  KernelEffects found_;
};

}  // namespace

KernelEffects findEffects(llvm::Function& kernel) {
  const PointsTo origins(kernel);
  return origins.areWritesKnown() ? EffectFinder(origins).run() : KernelEffects();
}

}  // namespace rhizome::translator
