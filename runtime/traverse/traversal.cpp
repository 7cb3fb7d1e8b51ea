#include "runtime/traverse/traversal.hpp"

#include "rhizome/errors.hpp"
#include "runtime/traverse/coverage.hpp"
#include "runtime/traverse/interior_pointers.hpp"
#include "runtime/traverse/linked_structures.hpp"
#include "runtime/traverse/pools.hpp"
#include "runtime/traverse/visited_set.hpp"
#include "runtime/traverse/worklist.hpp"
#include "runtime/types/allocators.hpp"
#include "runtime/types/library_objects.hpp"
#include "runtime/types/path.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

constexpr std::uint64_t largeObjectBytes = 4096;

/// The objects were probed only in the members that the kernel names. Their unused members may still be garbage.
void addValidRuns(const Region& objects, Probe& probe, std::vector<Region>& runs) {
  Region one = objects;
  for (one.count = 1; one.address < objects.end(); one.address = one.end())
    if (probe.inspect(*one.plan, one.address) != Probe::Finding::Invalid) appendObject(runs, one);
}

/// What no other region owns, in the owned-only view.
std::vector<Region> unusedRoots(const Plans& plans, std::span<const Region> regions) {
  std::vector<Region> roots;
  Probe probe;
  for (const Region& region : regions) {
    if (region.parent != format::none && !region.isBorrowed()) continue;
    Region root = plans.ownedOnly().adopt(region);
    root.parent = format::none;
    root.isIndexed = false;
    if (root.mayBeUninitialized && !root.plan->slots.empty())
      addValidRuns(root, probe, roots);
    else
      roots.push_back(root);
  }
  return roots;
}

/// One object or container, as the holder of packed rows.
Region holderAt(Address address, const Plan& plan, const Region& outer) {
  Region holder{.address = address, .plan = &plan, .from = address, .ownership = Ownership::Inline};
  holder.mayBeUninitialized = outer.mayBeUninitialized;
  holder.isIncludedByPointer = outer.isIncludedByPointer;
  holder.isDiffed = outer.isDiffed;
  return holder;
}

/// The objects and slots at which large linked structures start.
struct LinkedStarts {
  std::set<std::pair<Address, const Plan*>> objects;
  std::set<Address> slots;
};

/// Thrown when a traversal has added to its `LinkedStarts`, and so has gone too far.
struct Restart {};

class Traverser final : public Tracer {
 public:
  Traverser(const Plans& plans, const Memory& memory, Follow follow, LinkedStarts& linked)
      : plans_(plans), memory_(memory), follow_(follow), linked_(linked) {}

  Traversal run(std::span<const Region> roots) && try {
    add(roots);
    if (!searchesForArrays()) return std::move(found_);
    for (std::vector<Region> more; !(more = interior_.nextRegions()).empty();) add(more);
    for (const Region& pointer : interior_.unresolved())
      if (!pointer.mayBeUninitialized || check_.probe().isReadable(pointer.address, 1)) refuseInterior(pointer);
    refuseAmbiguousEnds();
    found_.unbounded = interior_.takeUnbounded();
    found_.spareElements = interior_.takeSpareElements();
    std::ranges::sort(found_.spareElements);
    for (const Region& root : roots)
      if (root.isIndexed) found_.unbounded.push_back(root.address);
    return std::move(found_);
  } catch (const GraphError&) {
    // The cause may be a pointer into a packed row, which was skipped. If not, the retry throws the error again.
    if (std::ranges::any_of(found_.regions, [](const Region& region) { return region.isPacked; }))
      throw PackingRefused();
    throw;
  }

  void reach(const Region& region) override {
    if (region.ownership == Ownership::Shared) found_.shares.push_back({region.address, slot_, region.isWeak});
    if (!isFollowed(region) || (!region.isIndexed && isAlreadyVisited(region))) return;
    Region child = region;
    child.parent = current_;
    child.from = slot_;
    // A container's elements are live objects, but what a pointer in possible garbage leads to may be garbage too.
    if (!child.isBlock() && found_.regions[current_].mayBeUninitialized) child.mayBeUninitialized = true;
    if (child.ownership == Ownership::Interior && searchesForArrays()) return interior_.add(child);
    worklist_.push(child, child);
    if (child.isIndexed && follow_ == Follow::KnownArrays) memory_.reachArray(child, *this);
  }

 private:
  [[nodiscard]] bool isStrict() const { return follow_ <= Follow::KnownArrays; }
  [[nodiscard]] bool searchesForArrays() const { return follow_ < Follow::KnownArrays; }

  /// Visits `roots` and all that they reach.
  void add(std::span<const Region> roots) {
    // What a kernel has borrowed is a root of its results too, but visiting owners first gives it a better path.
    const auto comesLater = [&](const Region& root) { return follow_ == Follow::KnownArrays && root.isBorrowed(); };
    for (const bool isLater : {false, true}) {
      for (const Region& root : roots)
        if (comesLater(root) == isLater) worklist_.push(root, root);
      while (!worklist_.holdsOnlyPointees()) visitNext();
    }
    while (visitNext()) {
    }
  }

  [[nodiscard]] bool isFollowed(const Region& region) const {
    // An image holds only the bytes that some region covers. All else copies whole objects.
    if (region.ownership == Ownership::Inline) return !region.plan->isFlat() || plans_.isWhole();
    if (region.ownership == Ownership::UnusedView) return follow_ == Follow::OwnersAndViews;
    if (region.isWeak) return follow_ != Follow::Owners;
    return !region.isBorrowed() || isStrict();
  }

  /// A kernel's `Memory` must be told of every path to a block, so only the whole view may skip a repeated one.
  [[nodiscard]] bool isAlreadyVisited(const Region& region) const {
    return plans_.isWhole() && visitedSet_.contains(region);
  }

  bool visitNext() {
    if (found_.regions.size() >= nextReview_) reviewLinkedStructures();
    const std::optional<Region> next = worklist_.pop();
    if (!next) return false;
    try {
      visit(*next);
    } catch (const CopyError& error) {
      if (isStrict()) paths().refuseHolder(*next, error);
    }
    return true;
  }

  void visit(Region region) {
    const bool isInDoubt = searchesForArrays() && region.isBorrowed() && !region.isIncludedByPointer &&
                           (region.isIndexed || region.mayBeUninitialized);
    if (isPackedElement(region) || (isInDoubt && !checkPointee(region))) return;
    if (isAlreadyVisited(region) || visitedSet_.isEndOfArray(region) || (!isInDoubt && !admit(region))) return;
    const Region reached = region;
    if (region.isPolymorphic()) region = completeObject(plans_, memory_, region);
    if (!visitedSet_.isNew(region) && !makesWritable(region)) return;
    if (reached.ownership == Ownership::Shared) visitedSet_.noteAlias(reached);
    const bool isCostly = !region.plan->isFlat() || plans_.isWhole();
    if (!isCostly || !Coverage::isWorthAdding(region)) return record(region);
    for (const Region& part : coverage_.add(region)) record(part);
  }

  bool admit(Region& region) {
    if (!memory_.admit(region)) return false;
    if (searchesForArrays() && plans_.program() && plans_.program()->isSanitized) check_.requireAlive(region);
    return true;
  }

  /// Hands an indexed pointer over to the search for its array. Returns whether there are objects to visit now.
  bool checkPointee(Region& region) {
    using Target = PointeeCheck::Target;
    const bool isEnd = visitedSet_.isEndOfArray(region);
    if (plans_.program() && region.ownership == Ownership::Pointee && liesBetweenVariables(region.address))
      betweenVariables_.emplace(region.address, region);
    Target target = Target::Object;
    if (!visitedSet_.contains(region))
      target = isEnd ? Target::Position : check_.targetOf(region, plans_.program() != nullptr);
    if (target == Target::Nothing) return false;
    if (target == Target::Position) region.count = 0;
    if (target != Target::Position && !admit(region)) return false;
    if (region.isIndexed && target != Target::Allocation) interior_.add(region);
    // The first element of an array is no more sure to be initialized than the others.
    if (region.ownership == Ownership::Pointee && target == Target::Object) region.mayBeUninitialized = true;
    if (target == Target::Position && !isEnd) found_.regions.push_back(region);
    return target != Target::Position;
  }

  /// A large object that was reached only as const is not copied back, so a writable path to it must be recorded too.
  [[nodiscard]] bool makesWritable(const Region& region) const {
    return plans_.program() && region.plan->isPlain() && !region.isConst && region.size() >= largeObjectBytes;
  }

  void record(Region region) {
    const std::uint32_t index = found_.regions.size();
    const bool isLarge = region.count >= fewestPackedObjects || linked_.objects.contains({region.address, region.plan});
    const bool mayHold = region.ownership != Ownership::Inline && (isLarge || !region.plan->slots.empty());
    region.isPacked = mayHold && region.count > 1 && packs(region, isLarge);
    found_.regions.push_back(region);
    found_.hasPooledBlocks = found_.hasPooledBlocks || region.isPooled;
    if (region.isPacked) packedArrays_.emplace(region.end(), region);
    if (region.ownership == Ownership::UnusedView || region.isPacked) return;
    if (searchesForArrays()) check_.noteDeclaredArrays(region);
    if (mayHold && region.count == 1 && stopsAt(holderAt(region.address, *region.plan, region), isLarge, index)) return;
    current_ = index;
    forEachSlot(region, [&](const Rule& rule, Address slot) { trace(rule, slot); });
  }

  [[nodiscard]] bool packs(const Region& holder, bool isLarge) const {
    return follow_ != Follow::OwnersAndViews && (memory_.hasPacked(holder) || (isLarge && memory_.packs(holder)));
  }

  /// Records `holder` if it is packed. Other regions may cover it too, and must not follow its slots either.
  bool stopsAt(Region holder, bool isLarge, std::uint32_t parent) {
    const auto isVisited = [&](const Slot& slot) {
      return visitedSet_.hasSlot(holder.address + slot.offset, *slot.rule);
    };
    if (!packs(holder, isLarge) || std::ranges::any_of(holder.plan->slots, isVisited)) return false;
    forEachSlot(holder, [&](const Rule& rule, Address slot) { visitedSet_.isNewSlot(slot, rule); });
    holder.parent = parent;
    holder.isPacked = true;
    found_.regions.push_back(holder);
    return true;
  }

  /// A packed array speaks for its elements.
  [[nodiscard]] bool isPackedElement(const Region& region) const {
    if (region.ownership != Ownership::Pointee || region.isIndexed || region.parent == format::none) return false;
    const auto array = packedArrays_.upper_bound(region.address);
    return array != packedArrays_.end() && array->second.plan == region.plan && !region.isPolymorphic() &&
           array->second.address <= region.address && (array->first - region.address) % region.plan->size == 0;
  }

  /// Throws `Restart` if the traversal is deep in a linked structure that could be packed.
  void reviewLinkedStructures() {
    nextReview_ *= 16;
    bool hasAdded = false;
    for (const std::uint32_t index : startsOfLinkedStructures(found_.regions)) {
      const Region& start = found_.regions[index];
      // A control block has its counts, and a container's node is one of many.
      if (start.ownership == Ownership::Shared || start.plan->typeId == format::none) {
        const Region& outer = found_.regions[start.parent];
        for (const auto& [offset, rule] : outer.plan->slots)
          if ((start.from - outer.address) % outer.plan->size == offset && rule->plan() && !rule->chain() &&
              memory_.packs(holderAt(start.from, *rule->plan(), outer)))
            hasAdded = linked_.slots.insert(start.from).second || hasAdded;
      } else if (memory_.packs(start.count == 1 ? holderAt(start.address, *start.plan, start) : start)) {
        hasAdded = linked_.objects.emplace(start.address, start.plan).second || hasAdded;
      }
    }
    if (hasAdded) throw Restart();
  }

  void trace(const Rule& rule, Address slot) {
    const bool mayHold = rule.chain() || (rule.plan() && linked_.slots.contains(slot));
    if (mayHold && stopsAt(holderAt(slot, *rule.plan(), found_.regions[current_]), /*isLarge=*/true, current_)) return;
    if (!visitedSet_.isNewSlot(slot, rule)) return;
    slot_ = slot;
    try {
      rule.trace(memory_, slot, *this);
    } catch (const CopyError& error) {
      if (isStrict()) paths().refuse(current_, slot, error);
    }
  }

  std::span<const Region> extendUnused() {
    if (!unused_) unused_ = std::make_unique<Traverser>(plans_.ownedOnly(), memory_, Follow::OwnersAndViews, linked_);
    unused_->add(unusedRoots(plans_, std::span(found_.regions).subspan(unusedCount_)));
    unusedCount_ = found_.regions.size();
    return unused_->found_.regions;
  }

  /// If the variable before such a pointer is in the graph too, nothing says which of the two it means.
  void refuseAmbiguousEnds() const {
    for (std::size_t index = 0; !betweenVariables_.empty() && index < found_.regions.size(); ++index) {
      const Region& array = found_.regions[index];
      const auto pointer = betweenVariables_.find(array.end());
      if (pointer == betweenVariables_.end() || (!array.isIncludedByPointer && array.plan->arrayEnds.empty())) continue;
      paths().refuseHolder(pointer->second,
                           CopyError("it points either to the end of an array or to the variable after "
                                     "it; define the array in a translated file, or use a std::span"));
    }
  }

  [[noreturn]] void refuseInterior(const Region& pointer) const {
    const std::string use = pointer.plan->size == 0 ? "nothing says what it points to"
                            : plans_.program()      ? "the kernel indexes it or casts it to a derived class"
                                                    : "it is a position in an array";
    paths().refuseHolder(pointer, CopyError(use + ", and it points into no array or object that the graph holds; "
                                                  "use a std::span for an array, and a virtual destructor for a base"));
  }

  [[nodiscard]] Paths paths() const { return {plans_, memory_, found_.regions}; }

  const Plans& plans_;
  const Memory& memory_;
  Follow follow_;
  LinkedStarts& linked_;
  std::size_t nextReview_ = isStrict() && plans_.program() ? 2 * fewestPackedObjects : SIZE_MAX;
  std::map<Address, Region> packedArrays_;  ///< By their ends.
  Worklist<Region> worklist_;
  Traversal found_;
  VisitedSet visitedSet_{found_.regions};
  Coverage coverage_;
  PointeeCheck check_;
  InteriorPointers interior_{plans_, found_.regions, check_, [this] { return extendUnused(); }};
  std::map<Address, Region> betweenVariables_;
  std::unique_ptr<Traverser> unused_;
  std::size_t unusedCount_ = 0;  ///< Of the regions that `unused_` has been given.
  Address slot_ = 0;             ///< The one being traced.
  std::uint32_t current_ = 0;    ///< The region that holds it.
};

Region regionOfStatic(const Plans& plans, std::uint32_t index) {
  const format::Static& entry = plans.module().catalog().statics[index];
  if (entry.type != format::none && !plans.module().address(entry.symbol))
    throw GraphError("cannot copy '" + entry.name + "': the host compiler left this variable out of the program");
  requireUsualDefaultResource(entry.name);
  using enum Ownership;
  const Address address = plans.module().hostAddress(entry);
  if (entry.type != format::none)
    return {.address = address, .plan = &plans.of(entry.type), .from = index, .ownership = Variable};
  return {.address = address, .plan = &plans.byte(), .count = entry.size, .from = index, .ownership = Constant};
}

}  // namespace

ShareCounts countShares(std::span<const SharedPointer> shares) {
  ShareCounts counts;
  for (const SharedPointer& share : shares) counts[share.controlBlock] = counts[share.controlBlock] + share.counts();
  return counts;
}

std::vector<Region> rootsOf(const Plans& plans, format::TypeId type, const void* object) {
  std::vector<Region> roots{{.address = addressOf(object), .plan = &plans.of(type)}};
  if (!plans.program()) return roots;
  roots[0].isIndexed = plans.program()->pointers.mayLeaveView(type);
  for (const std::uint32_t index : plans.program()->statics) roots.push_back(regionOfStatic(plans, index));
  return roots;
}

Traversal traverse(const Plans& plans, const Memory& memory, std::span<const Region> roots, Follow follow) {
  for (LinkedStarts linked;;) {
    try {
      Traversal found = Traverser(plans, memory, follow, linked).run(roots);
      if (!found.hasPooledBlocks || !plans.program() || follow > Follow::KnownArrays) return found;
      if (std::vector live(roots.begin(), roots.end());
          follow == Follow::KnownArrays && dropRootsInPooledBlocks(live, found.regions)) {
        memory.restart();
        return traverse(plans, memory, live, follow);
      }
      refuseArraysOverPooledBlocks(plans, memory, found.regions);
      return found;
    } catch (const Restart&) {
      memory.restart();
    }
  }
}

Traversal traverseUnused(const Plans& plans, const Memory& memory, std::span<const Region> regions) {
  return traverse(plans.ownedOnly(), memory, unusedRoots(plans, regions), Follow::OwnersAndViews);
}

Region completeObject(const Plans& plans, const Memory& memory, Region region) {
  const Address vtable = memory.hostVtable(memory.read(region.address));
  const format::TypeId type = plans.module().symbols().typeWithVtable(vtable);
  if (type == format::none)
    throw CopyError("it is a '" + region.plan->type->name +
                    "' whose dynamic class no translated file describes; call rhizome_add_kernels() on the target "
                    "that defines that class");
  region.address += Memory().read(vtable - Symbols::offsetToTop);
  region.plan = &plans.of(type);
  if (region.plan->allocator && !noteSourceOf(region, *region.plan->allocator, memory, region.address))
    throw CopyError("allocate_shared took it from an arena or a pool of your own; use a std::pmr resource");
  return region;
}

}  // namespace rhizome::runtime
