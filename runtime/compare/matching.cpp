#include "runtime/compare/matching.hpp"

#include <algorithm>

#include "runtime/support/hash.hpp"
#include "runtime/traverse/probe.hpp"
#include "runtime/types/numbers.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {
namespace {

/// A key may dangle, or be the end of an array.
bool isValid(const Region& pointee) {
  Probe probe;
  return probe.isReadable(pointee.address, pointee.size()) &&
         (pointee.plan->isFlat() || probe.inspect(*pointee.plan, pointee.address) != Probe::Finding::Invalid);
}

/// Equal values have equal fingerprints. It looks only so deep, and without `Nodes::identify` only at what the value
/// owns.
std::uint64_t fingerprint(const Plan& plan, const Nodes& side, Address at, int depth = 4) {
  const Memory& memory = side.memory;
  const auto mix = [](std::uint64_t hash, std::uint64_t value) { return hashOf(&value, sizeof value, hash); };
  if (plan.isDense) return hashOf(memory.at(at, plan.size), plan.size);
  std::uint64_t hash = 0;
  for (const Subobject& part : plan.parts)
    for (std::uint64_t index = 0; index < part.objectCount() && !part.isBookkeeping; ++index) {
      const Address address = at + part.offset + index * part.plan->size;
      hash = mix(hash, part.bitWidth == 0 ? fingerprint(*part.plan, side, address, depth)
                                          : Number(part, memory.at(address, part.size())).bits());
    }
  if (!plan.rule || depth == 0) return hash;

  const Rule::Shape shape = plan.rule->shape();
  hash = mix(hash, plan.rule->selection(memory, at));
  if (shape == Rule::Shape::Bits) return hash;
  const bool isOrdered =
      shape != Rule::Shape::UnorderedMap && shape != Rule::Shape::UnorderedSet && !plan.rule->traits().isKeyedByAddress;
  const Contents contents(*plan.rule, memory, at);
  for (const Region& region : contents.regions()) {
    if (side.identify && (region.ownership == Ownership::Pointee || region.ownership == Ownership::Interior)) {
      if (const std::optional<Address> place = side.identify(region.address)) {
        hash = mix(hash, *place);
        continue;
      }
      if (region.ownership == Ownership::Interior || !isValid(region)) continue;
    } else if (region.isPolymorphic() || (region.isBorrowed() && !region.plan->isFlat()) ||
               region.ownership == Ownership::Pointee || region.ownership == Ownership::Interior) {
      continue;
    }
    for (Address element = region.address; element < region.end(); element += region.plan->size) {
      const std::uint64_t inner = fingerprint(*region.plan, side, element, depth - 1);
      hash = isOrdered ? mix(hash, inner) : hash + inner;
    }
  }
  return hash;
}

/// A node's fingerprint, and its index in the container.
using Print = std::pair<std::uint64_t, std::size_t>;

std::vector<Print> sortedPrints(const Nodes& nodes, std::size_t first, bool ofKeys) {
  std::vector<Print> prints;
  for (std::size_t index = first; index < nodes.regions.size(); ++index) {
    const Region& node = nodes.regions[index];
    const Subobject part = ofKeys ? partOfNode(*node.plan, "first") : node.plan->parts.front();
    prints.emplace_back(fingerprint(*part.plan, nodes, node.address + part.offset), index);
  }
  std::ranges::sort(prints);
  return prints;
}

/// Moves the nodes whose fingerprints `others` also has to `first` and on. The rest follow in their old order. Returns
/// how many were chosen.
std::size_t bringForward(std::span<Region> nodes, std::size_t first, std::span<const Print> own,
                         std::span<const Print> others) {
  std::vector<Print> chosen;
  std::ranges::set_intersection(own, others, std::back_inserter(chosen), {}, &Print::first, &Print::first);
  std::vector<Region> reordered;
  std::vector<bool> isChosen(nodes.size());
  for (const auto& [hash, index] : chosen) {
    reordered.push_back(nodes[index]);
    isChosen[index] = true;
  }
  for (std::size_t index = first; index < nodes.size(); ++index)
    if (!isChosen[index]) reordered.push_back(nodes[index]);
  std::ranges::copy(reordered, nodes.subspan(first).begin());
  return chosen.size();
}

/// Pairs off nodes from `first` on by their fingerprints. Returns where the unpaired ones start.
std::size_t pairOff(const Nodes& left, const Nodes& right, std::size_t first, bool byKeys) {
  const std::vector<Print> leftPrints = sortedPrints(left, first, byKeys);
  const std::vector<Print> rightPrints = sortedPrints(right, first, byKeys);
  bringForward(left.regions, first, leftPrints, rightPrints);
  return first + bringForward(right.regions, first, rightPrints, leftPrints);
}

}  // namespace

void matchElements(Rule::Shape shape, const Nodes& left, const Nodes& right) {
  const std::size_t equal = pairOff(left, right, 0, /*byKeys=*/false);
  if (shape == Rule::Shape::UnorderedMap || shape == Rule::Shape::Map) pairOff(left, right, equal, /*byKeys=*/true);
}

}  // namespace rhizome::runtime
