#include "runtime/graph/survey.hpp"

#include "rhizome/errors.hpp"
#include "runtime/graph/frontier.hpp"
#include "runtime/graph/path.hpp"
#include "runtime/graph/visits.hpp"

namespace rhizome::graph {
namespace {

class Surveyor final : public Tracer {
 public:
  Surveyor(const Plans& plans, const Memory& memory, Follow follow) : plans_(plans), memory_(memory), follow_(follow) {}

  std::vector<Region> run(std::span<const Region> roots) && {
    for (const Region& root : roots) frontier_.push(root, root);
    while (const std::optional<Region> next = frontier_.pop()) {
      if (!isWorthVisiting(*next)) continue;
      regions_.push_back(*next);
      scan(*next);
    }
    return std::move(regions_);
  }

  void reach(const Region& region) override {
    if (region.isBorrowed() && follow_ == Follow::Owners) return;
    Region child = region;
    child.parent = regions_.size() - 1;
    child.from = slot_;
    frontier_.push(child, child);
  }

 private:
  bool isWorthVisiting(const Region& region) {
    if (!memory_.isAlive(region.address, region.size())) return false;
    return !region.isBorrowed() || visits_.meet(region, regions_) == Visits::Meeting::First;
  }

  void scan(const Region& region) {
    const Plan& plan = *region.plan;
    if (plan.slots.empty()) return;
    for (std::uint64_t index = 0; index < region.count; ++index)
      for (const Slot& slot : plan.slots) trace(*slot.rule, region.address + index * plan.size + slot.offset);
  }

  void trace(const Rule& rule, Address slot) {
    if (!visits_.claim(slot, rule)) return;
    slot_ = slot;
    try {
      rule.trace(memory_, slot, *this);
    } catch (const Obstacle& obstacle) {
      if (follow_ == Follow::Everything) Paths(plans_, memory_, regions_).refuse(regions_.size() - 1, slot, obstacle);
    }
  }

  const Plans& plans_;
  const Memory& memory_;
  Follow follow_;
  Frontier<Region> frontier_;
  std::vector<Region> regions_;
  Visits visits_;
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

std::vector<Region> survey(const Plans& plans, const Memory& memory, std::span<const Region> roots, Follow follow) {
  return Surveyor(plans, memory, follow).run(roots);
}

}  // namespace rhizome::graph
