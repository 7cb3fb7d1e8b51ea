#include "runtime/compare/matching.hpp"

#include <algorithm>

#include "runtime/support/hash.hpp"
#include "runtime/types/numbers.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {
namespace {

/// Equal values have equal fingerprints. It looks only so deep, and only at what the value owns.
std::uint64_t fingerprint(const Plan& plan, const Memory& memory, Address at, int depth = 4) {
  const auto mix = [](std::uint64_t hash, std::uint64_t value) { return hashOf(&value, sizeof value, hash); };
  if (plan.isDense) return hashOf(memory.at(at, plan.size), plan.size);
  std::uint64_t hash = 0;
  for (const Subobject& part : plan.parts)
    for (std::uint64_t index = 0; index < part.objectCount(); ++index) {
      const Address address = at + part.offset + index * part.plan->size;
      hash = mix(hash, part.bitWidth == 0 ? fingerprint(*part.plan, memory, address, depth)
                                          : Number(part, memory.at(address, part.size())).bits());
    }
  if (!plan.rule || depth == 0) return hash;

  const Rule::Shape shape = plan.rule->shape();
  hash = mix(hash, plan.rule->selection(memory, at));
  if (shape == Rule::Shape::Bits) return hash;
  const bool isOrdered = shape != Rule::Shape::UnorderedMap && shape != Rule::Shape::UnorderedSet;
  const Contents contents(*plan.rule, memory, at);
  for (const Region& region : contents.regions()) {
    if (region.isPolymorphic() || (region.isBorrowed() && !region.plan->isFlat())) continue;
    if (region.ownership == Ownership::Pointee || region.ownership == Ownership::Interior) continue;
    for (Address element = region.address; element < region.end(); element += region.plan->size) {
      const std::uint64_t inner = fingerprint(*region.plan, memory, element, depth - 1);
      hash = isOrdered ? mix(hash, inner) : hash + inner;
    }
  }
  return hash;
}

struct Printed {
  std::uint64_t fingerprint;
  std::size_t index;

  auto operator<=>(const Printed&) const = default;
};

std::vector<Printed> sortedPrints(const Nodes& nodes, std::size_t first, bool ofKeys) {
  std::vector<Printed> prints;
  for (std::size_t index = first; index < nodes.regions.size(); ++index) {
    const Region& node = nodes.regions[index];
    const Subobject part = ofKeys ? partOfNode(*node.plan, "first") : node.plan->parts.front();
    prints.push_back({fingerprint(*part.plan, nodes.memory, node.address + part.offset), index});
  }
  std::ranges::sort(prints);
  return prints;
}

/// Moves the nodes at `chosen` to `first` and on, keeping the order of the others.
void bringForward(std::span<Region> nodes, std::size_t first, std::span<const std::size_t> chosen) {
  std::vector<Region> reordered;
  std::vector<bool> isChosen(nodes.size());
  for (const std::size_t index : chosen) {
    reordered.push_back(nodes[index]);
    isChosen[index] = true;
  }
  for (std::size_t index = first; index < nodes.size(); ++index)
    if (!isChosen[index]) reordered.push_back(nodes[index]);
  std::ranges::copy(reordered, nodes.subspan(first).begin());
}

/// Pairs off nodes from `first` on by their fingerprints. Returns where the unpaired ones start.
std::size_t pairOff(const Nodes& left, const Nodes& right, std::size_t first, bool byKeys) {
  const std::vector<Printed> leftPrints = sortedPrints(left, first, byKeys);
  const std::vector<Printed> rightPrints = sortedPrints(right, first, byKeys);
  const auto common = [](const std::vector<Printed>& own, const std::vector<Printed>& other) {
    std::vector<Printed> found;
    std::ranges::set_intersection(own, other, std::back_inserter(found), {}, &Printed::fingerprint,
                                  &Printed::fingerprint);
    std::vector<std::size_t> indices(found.size());
    std::ranges::transform(found, indices.begin(), &Printed::index);
    return indices;
  };
  const std::vector<std::size_t> paired = common(leftPrints, rightPrints);
  bringForward(left.regions, first, paired);
  bringForward(right.regions, first, common(rightPrints, leftPrints));
  return first + paired.size();
}

}  // namespace

void matchElements(Rule::Shape shape, const Nodes& left, const Nodes& right) {
  const std::size_t equal = pairOff(left, right, 0, /*byKeys=*/false);
  if (shape == Rule::Shape::UnorderedMap) pairOff(left, right, equal, /*byKeys=*/true);
}

}  // namespace rhizome::runtime
