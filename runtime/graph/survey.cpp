#include "runtime/graph/survey.hpp"

#include "rhizome/errors.hpp"
#include "runtime/graph/enclosures.hpp"
#include "runtime/graph/frontier.hpp"
#include "runtime/graph/path.hpp"
#include "runtime/graph/symbols.hpp"
#include "runtime/graph/table.hpp"
#include "runtime/graph/visits.hpp"

namespace rhizome::graph {
namespace {

class Surveyor final : public Tracer {
 public:
  Surveyor(const Plans& plans, const Memory& memory, Follow follow) : plans_(plans), memory_(memory), follow_(follow) {}

  Survey run(std::span<const Region> roots) && {
    // What a kernel has borrowed is a root of its results too, but a path from an owner gives it a better name.
    const auto comesLater = [&](const Region& root) { return follow_ == Follow::Results && root.isBorrowed(); };
    for (const bool isLater : {false, true}) {
      for (const Region& root : roots)
        if (comesLater(root) == isLater) frontier_.push(root, root);
      // An early search for arrays lets a pointer to the end of one be known as such.
      while (!frontier_.holdsOnlyPointees()) visitNext();
    }
    do {
      encloseInteriors();
    } while (visitAll());
    if (!interiors_.empty()) refuseInterior(interiors_.front());
    return std::move(found_);
  }

  void reach(const Region& region) override {
    if (region.hold == Hold::Shared) found_.shares.push_back({region.address, slot_, region.isWeak});
    if (!isFollowed(region) || isOldNews(region)) return;
    Region child = region;
    child.parent = found_.regions.size() - 1;
    child.from = slot_;
    if (child.hold != Hold::Interior || follow_ >= Follow::Results) return frontier_.push(child, child);
    interiors_.push_back(child);
    found_.interiors.push_back(child.address);
  }

 private:
  [[nodiscard]] bool isStrict() const { return follow_ <= Follow::Results; }

  [[nodiscard]] bool isFollowed(const Region& region) const {
    // An image holds only the bytes that some region covers. All else copies whole objects.
    if (region.hold == Hold::Inline) return !region.plan->isFlat() || plans_.isWhole();
    if (region.hold == Hold::Mention) return follow_ == Follow::Dormant;
    if (region.isWeak) return follow_ != Follow::Owners;
    return !region.isBorrowed() || isStrict();
  }

  /// A kernel's memory is told of every way to a block, so only a whole walk may skip one.
  [[nodiscard]] bool isOldNews(const Region& region) const { return plans_.isWhole() && visits_.hasMet(region); }

  /// Returns whether there was anything to visit.
  bool visitAll() {
    const bool hadWork = visitNext();
    while (visitNext()) {
    }
    return hadWork;
  }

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
    if (isOldNews(region) || visits_.isEndOfArray(region) || !memory_.admit(region)) return;
    if (follow_ < Follow::Results && visits_.mayEndVariable(region))
      throw Obstacle(
          "it points either to the end of an array that is a variable, or to the variable after it; use a std::span or "
          "an index");
    const Region reached = region;
    if (region.isPolymorphic()) region = completeObject(plans_, memory_, region);
    if (!visits_.isNew(region)) return;
    if (reached.hold == Hold::Shared) visits_.noteAlias(reached);
    region.isTable = follow_ == Follow::AllButRows && Table::suits(region);
    found_.regions.push_back(region);
    if (region.hold != Hold::Mention && !region.isTable)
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

  void encloseInteriors() {
    if (interiors_.empty()) return;
    for (const Region& region : enclose(plans_, memory_, found_.regions, interiors_))
      if (awakened_.insert(region.address, region.plan->id) || region.hold == Hold::Pointee)
        frontier_.push(region, region);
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
  std::vector<Region> interiors_;  ///< The pointers for which no array is known yet.
  AddressSet awakened_;
  Address slot_ = 0;  ///< The one being traced.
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
  if (plans.program())
    for (const std::uint32_t index : plans.program()->statics) roots.push_back(regionOfStatic(plans, index));
  return roots;
}

Survey survey(const Plans& plans, const Memory& memory, std::span<const Region> roots, Follow follow) {
  return Surveyor(plans, memory, follow).run(roots);
}

Survey surveyDormant(const Plans& plans, const Memory& memory, std::span<const Region> regions) {
  std::vector<Region> roots;
  for (const Region& region : regions) {
    if (region.parent != format::none && !region.isBorrowed()) continue;
    roots.push_back(plans.idle().adopt(region));
    roots.back().parent = format::none;
  }
  return survey(plans.idle(), memory, roots, Follow::Dormant);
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
