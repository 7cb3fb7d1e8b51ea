#include "runtime/graph/survey.hpp"

#include "rhizome/errors.hpp"
#include "runtime/graph/coverage.hpp"
#include "runtime/graph/enclosures.hpp"
#include "runtime/graph/frontier.hpp"
#include "runtime/graph/path.hpp"
#include "runtime/graph/symbols.hpp"
#include "runtime/graph/table.hpp"
#include "runtime/graph/visits.hpp"

namespace rhizome::graph {
namespace {

constexpr std::uint64_t largeObjectBytes = 4096;

/// So far only the members that the kernel names have been probed, and the others may be garbage.
void addValidRuns(const Region& objects, Probe& probe, std::vector<Region>& runs) {
  bool continuesRun = false;
  Region one = objects;
  for (one.count = 1; one.address < objects.end(); one.address = one.end()) {
    const bool isValid = probe.inspect(*one.plan, one.address) != Probe::Finding::Invalid;
    if (isValid && continuesRun) ++runs.back().count;
    if (isValid && !continuesRun) runs.push_back(one);
    continuesRun = isValid;
  }
}

/// What no other region owns, in the idle view.
std::vector<Region> dormantRoots(const Plans& plans, std::span<const Region> regions) {
  std::vector<Region> roots;
  Probe probe;
  for (const Region& region : regions) {
    if (region.parent != format::none && !region.isBorrowed()) continue;
    Region root = plans.idle().adopt(region);
    root.parent = format::none;
    root.isIndexed = false;
    if (root.isUnproven && !root.plan->slots.empty())
      addValidRuns(root, probe, roots);
    else
      roots.push_back(root);
  }
  return roots;
}

class Surveyor final : public Tracer {
 public:
  Surveyor(const Plans& plans, const Memory& memory, Follow follow) : plans_(plans), memory_(memory), follow_(follow) {}

  Survey run(std::span<const Region> roots) && {
    add(roots);
    if (!searchesForArrays()) return std::move(found_);
    for (std::vector<Region> more; !(more = enclosures_.nextRegions()).empty();) add(more);
    for (const Region& pointer : enclosures_.unresolved())
      if (!pointer.isUnproven || check_.probe().isReadable(pointer.address, 1)) refuseInterior(pointer);
    refuseAmbiguousEnds();
    found_.unbounded = enclosures_.takeUnbounded();
    found_.vacancies = enclosures_.takeVacancies();
    std::ranges::sort(found_.vacancies);
    for (const Region& root : roots)
      if (root.isIndexed) found_.unbounded.push_back(root.address);
    return std::move(found_);
  }

  void reach(const Region& region) override {
    if (region.hold == Hold::Shared) found_.shares.push_back({region.address, slot_, region.isWeak});
    if (!isFollowed(region) || (!region.isIndexed && isOldNews(region))) return;
    Region child = region;
    child.parent = found_.regions.size() - 1;
    child.from = slot_;
    // A container vouches for its elements, but an element that may be garbage cannot vouch for its pointers.
    child.isUnproven = child.isUnproven || (!child.isBlock() && found_.regions.back().isUnproven);
    if (child.hold == Hold::Interior && searchesForArrays()) return enclosures_.add(child);
    frontier_.push(child, child);
    if (child.isIndexed && follow_ == Follow::Results) memory_.reachArray(child, *this);
  }

 private:
  [[nodiscard]] bool isStrict() const { return follow_ <= Follow::Results; }
  [[nodiscard]] bool searchesForArrays() const { return follow_ < Follow::Results; }

  /// Visits `roots` and all that they reach.
  void add(std::span<const Region> roots) {
    // What a kernel has borrowed is a root of its results too, but a path from an owner gives it a better name.
    const auto comesLater = [&](const Region& root) { return follow_ == Follow::Results && root.isBorrowed(); };
    for (const bool isLater : {false, true}) {
      for (const Region& root : roots)
        if (comesLater(root) == isLater) frontier_.push(root, root);
      while (!frontier_.holdsOnlyPointees()) visitNext();
    }
    while (visitNext()) {
    }
  }

  [[nodiscard]] bool isFollowed(const Region& region) const {
    // An image holds only the bytes that some region covers. All else copies whole objects.
    if (region.hold == Hold::Inline) return !region.plan->isFlat() || plans_.isWhole();
    if (region.hold == Hold::Mention) return follow_ == Follow::Dormant;
    if (region.isWeak) return follow_ != Follow::Owners;
    return !region.isBorrowed() || isStrict();
  }

  /// A kernel's memory is told of every way to a block, so only a whole walk may skip one.
  [[nodiscard]] bool isOldNews(const Region& region) const { return plans_.isWhole() && visits_.hasMet(region); }

  bool visitNext() {
    const std::optional<Region> next = frontier_.pop();
    if (!next) return false;
    try {
      visit(*next);
    } catch (const Obstacle& obstacle) {
      if (isStrict()) paths().refuseHolder(*next, obstacle);
    }
    return true;
  }

  void visit(Region region) {
    const bool isInDoubt =
        searchesForArrays() && region.isBorrowed() && !region.isAwakened && (region.isIndexed || region.isUnproven);
    if (isInDoubt && !checkPointee(region)) return;
    if (isOldNews(region) || visits_.isEndOfArray(region) || (!isInDoubt && !memory_.admit(region))) return;
    const Region reached = region;
    if (region.isPolymorphic()) region = completeObject(plans_, memory_, region);
    if (!visits_.isNew(region) && !makesWritable(region)) return;
    if (reached.hold == Hold::Shared) visits_.noteAlias(reached);
    const bool isCostly = !region.plan->isFlat() || plans_.isWhole();
    if (region.hold != Hold::View || !isCostly || region.count < Coverage::fewestElements || region.size() == 0)
      return record(region);
    for (const Region& part : coverage_.add(region)) record(part);
  }

  /// Hands an indexed pointer over to the search for its array. Returns whether there are objects to visit now.
  bool checkPointee(Region& region) {
    using Target = PointeeCheck::Target;
    const bool isEnd = visits_.isEndOfArray(region);
    if (plans_.program() && region.hold == Hold::Pointee && liesBetweenVariables(region.address))
      betweenVariables_.emplace(region.address, region);
    const Target target = visits_.hasMet(region) ? Target::Object : isEnd ? Target::Position : check_.targetOf(region);
    if (target == Target::Nothing) return false;
    if (target == Target::Position) region.count = 0;
    if (target != Target::Position && !memory_.admit(region)) return false;
    if (region.isIndexed && target != Target::Allocation) enclosures_.add(region);
    // The first element of an array is no more sure to be initialized than the others.
    region.isUnproven = region.isUnproven || (region.hold == Hold::Pointee && target == Target::Object);
    if (target == Target::Position && !isEnd) found_.regions.push_back(region);
    return target != Target::Position;
  }

  /// A large object that is known only as const does not come back.
  [[nodiscard]] bool makesWritable(const Region& region) const {
    return plans_.program() && region.plan->isPlain() && !region.isConst && region.size() >= largeObjectBytes;
  }

  void record(Region region) {
    region.isTable = follow_ == Follow::AllButRows && Table::suits(region);
    found_.regions.push_back(region);
    if (region.hold == Hold::Mention || region.isTable) return;
    if (searchesForArrays()) check_.noteDeclaredArrays(region);
    forEachSlot(region, [&](const Rule& rule, Address slot) { trace(rule, slot); });
  }

  void trace(const Rule& rule, Address slot) {
    if (!visits_.claim(slot, rule)) return;
    slot_ = slot;
    try {
      rule.trace(memory_, slot, *this);
    } catch (const Obstacle& obstacle) {
      if (isStrict()) paths().refuse(found_.regions.size() - 1, slot, obstacle);
    }
  }

  std::span<const Region> extendDormant() {
    if (!dormant_) dormant_ = std::make_unique<Surveyor>(plans_.idle(), memory_, Follow::Dormant);
    dormant_->add(dormantRoots(plans_, std::span(found_.regions).subspan(dormantCount_)));
    dormantCount_ = found_.regions.size();
    return dormant_->found_.regions;
  }

  /// If the variable before such a pointer is in the graph too, nothing says which of the two it means.
  void refuseAmbiguousEnds() const {
    for (std::size_t index = 0; !betweenVariables_.empty() && index < found_.regions.size(); ++index) {
      const Region& array = found_.regions[index];
      const auto pointer = betweenVariables_.find(array.end());
      if (pointer == betweenVariables_.end() || (!array.isAwakened && array.plan->arrayEnds.empty())) continue;
      paths().refuseHolder(pointer->second, Obstacle("it points either to the end of an array or to the variable after "
                                                     "it; define the array in a translated file, or use a std::span"));
    }
  }

  [[noreturn]] void refuseInterior(const Region& pointer) const {
    const std::string use = pointer.plan->size == 0 ? "nothing says what it points to"
                            : plans_.program()      ? "the kernel indexes it or casts it to a derived class"
                                                    : "it is a position in an array";
    paths().refuseHolder(pointer, Obstacle(use + ", and it points into no array or object that the graph holds; "
                                                 "use a std::span for an array, and a virtual destructor for a base"));
  }

  [[nodiscard]] Paths paths() const { return {plans_, memory_, found_.regions}; }

  const Plans& plans_;
  const Memory& memory_;
  Follow follow_;
  Frontier<Region> frontier_;
  Survey found_;
  Visits visits_{found_.regions};
  Coverage coverage_;
  PointeeCheck check_;
  Enclosures enclosures_{plans_, found_.regions, check_, [this] { return extendDormant(); }};
  std::map<Address, Region> betweenVariables_;
  std::unique_ptr<Surveyor> dormant_;
  std::size_t dormantCount_ = 0;  ///< Of the regions that `dormant_` has been given.
  Address slot_ = 0;              ///< The one being traced.
};

Region regionOfStatic(const Plans& plans, std::uint32_t index) {
  const format::Static& entry = plans.module().catalog().statics[index];
  if (entry.type != format::none && !plans.module().address(entry.symbol))
    throw GraphError("cannot copy '" + entry.name + "': the host compiler left this variable out of the program");
  const Address address = plans.module().hostAddress(entry);
  if (entry.type != format::none)
    return {.address = address, .plan = &plans.of(entry.type), .from = index, .hold = Hold::Variable};
  return {.address = address, .plan = &plans.byte(), .count = entry.size, .from = index, .hold = Hold::Constant};
}

}  // namespace

std::vector<Region> rootsOf(const Plans& plans, format::TypeId type, const void* object) {
  std::vector<Region> roots{{.address = addressOf(object), .plan = &plans.of(type)}};
  if (!plans.program()) return roots;
  roots[0].isIndexed = plans.program()->pointers.mayLeaveView(type);
  for (const std::uint32_t index : plans.program()->statics) roots.push_back(regionOfStatic(plans, index));
  return roots;
}

Survey survey(const Plans& plans, const Memory& memory, std::span<const Region> roots, Follow follow) {
  return Surveyor(plans, memory, follow).run(roots);
}

Survey surveyDormant(const Plans& plans, const Memory& memory, std::span<const Region> regions) {
  return survey(plans.idle(), memory, dormantRoots(plans, regions), Follow::Dormant);
}

Region completeObject(const Plans& plans, const Memory& memory, Region region) {
  const Address vtable = memory.hostVtable(memory.read(region.address));
  const format::TypeId type = plans.module().symbols().typeWithVtable(vtable);
  if (type == format::none)
    throw Obstacle("it is a '" + region.plan->type->name +
                   "' whose dynamic class no translated file describes; call rhizome_add_kernels() on the target "
                   "that defines that class");
  constexpr std::uint64_t offsetToTop = 2 * sizeof(Address);  // Before the address point, in the Itanium ABI.
  region.address += Memory().read(vtable - offsetToTop);
  region.plan = &plans.of(type);
  return region;
}

}  // namespace rhizome::graph
