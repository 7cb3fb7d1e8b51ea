#include "runtime/graph/path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rhizome/errors.hpp"

namespace rhizome::graph {
namespace {

/// A path along a long chain keeps this many steps at each end.
constexpr std::size_t shownSteps = 64;

/// Empty bases and tail padding overlap their neighbours, so a part counts only if it has something at that place.
bool hasContentAt(const Plan& plan, std::uint64_t offset, unsigned bit);

bool partHasContentAt(const Part& part, std::uint64_t offset, unsigned bit) {
  if (offset < part.offset || offset - part.offset >= std::max<std::uint64_t>(part.size(), 1)) return false;
  if (part.bitWidth != 0) return offset == part.offset && bit == part.bitOffset;
  return part.plan->size == 0 || hasContentAt(*part.plan, (offset - part.offset) % part.plan->size, bit);
}

const Part* partAt(const Plan& plan, std::uint64_t offset, unsigned bit) {
  const auto found =
      std::ranges::find_if(plan.parts, [&](const Part& part) { return partHasContentAt(part, offset, bit); });
  return found == plan.parts.end() ? nullptr : &*found;
}

bool hasContentAt(const Plan& plan, std::uint64_t offset, unsigned bit) {
  return plan.rule || plan.type->kind != format::Kind::Record || partAt(plan, offset, bit);
}

/// Names what is at `offset` in an object, down to a value or a slot. Returns the slot's rule, if it is one.
const Rule* enterParts(Expression& path, const Plan* plan, std::uint64_t offset, unsigned bit) {
  while (!plan->rule || offset != 0) {
    const Part* part = partAt(*plan, offset, bit);
    if (!part) break;
    offset -= part->offset;
    plan = part->plan;
    if (part->kind == Part::Kind::Member) path.member(part->name);
    if (part->kind == Part::Kind::TupleElement) path.get(part->count);
    if (part->kind == Part::Kind::Elements) {
      path.index(std::to_string(offset / plan->size));
      offset %= plan->size;
    }
  }
  return plan->rule;
}

}  // namespace

void Expression::member(std::string_view name) {
  if (name.empty()) return;
  const bool isArrow = dereferences_ > 0 && !text_.empty();
  dereferences_ -= isArrow ? 1 : 0;
  bracket();
  if (!text_.empty()) text_ += isArrow ? "->" : ".";
  text_ += name;
}

void Expression::index(std::string_view index) {
  bracket();
  text_ += fmt::format("[{}]", index);
}

void Expression::get(std::uint64_t index) {
  text_ = fmt::format("std::get<{}>({})", index, text());
  dereferences_ = 0;
}

void Expression::skip(std::size_t steps) { member(fmt::format("/* {} more */", steps)); }

std::string Expression::text() const { return std::string(dereferences_, '*') + text_; }

void Expression::bracket() {
  if (dereferences_ > 0 && !text_.empty()) text_ = fmt::format("({})", text());
  dereferences_ = 0;
}

Expression Paths::to(std::uint32_t region, Address address, unsigned bit) const {
  std::vector<Step> steps{{region, address}};
  for (const Region* inner = &regions_[region]; inner->parent != format::none; inner = &regions_[inner->parent])
    if (!inner->isMemberArray)
      steps.push_back({inner->parent, inner->from});
    else
      steps.back().region = inner->parent;
  std::ranges::reverse(steps);

  Expression path;
  const Region& root = regions_[steps.front().region];
  if (root.hold == Hold::Variable) path.member(plans_.module().catalog().statics[root.from].name);
  const Rule* holder = nullptr;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (holder) enterElement(path, *holder, steps[i]);
    if (i == shownSteps && steps.size() > 2 * shownSteps) {
      path.skip(steps.size() - 2 * shownSteps);
      path.dereference();
      i = steps.size() - shownSteps;
    }
    const Region& current = regions_[steps[i].region];
    const std::uint64_t offset = (steps[i].address - current.address) % std::max<std::uint64_t>(current.plan->size, 1);
    holder = enterParts(path, current.plan, offset, i + 1 == steps.size() ? bit : 0);
  }
  return path;
}

Expression Paths::toHolderOf(std::uint32_t region) const {
  const Region& held = regions_[region];
  return held.parent == format::none ? to(region, held.address) : to(held.parent, held.from);
}

void Paths::refuse(std::uint32_t region, Address address, const Obstacle& obstacle) const {
  const std::string path = to(region, address).text();
  throw GraphError(fmt::format("cannot copy {}: {}", path.empty() ? "the object" : "'" + path + "'", obstacle.what()));
}

void Paths::enterElement(Expression& path, const Rule& rule, const Step& step) const {
  const Region& region = regions_[step.region];
  switch (rule.shape()) {
    case Rule::Shape::Reference: return;
    case Rule::Shape::Pointer: return path.dereference();
    case Rule::Shape::Sequence:
      return path.index(
          std::to_string((step.address - region.address) / std::max<std::uint64_t>(region.plan->size, 1)));
  }
}

}  // namespace rhizome::graph
