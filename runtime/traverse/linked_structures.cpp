#include "runtime/traverse/linked_structures.hpp"

#include <map>
#include <set>

namespace rhizome::runtime {
namespace {

std::set<const Plan*> plansThatLeadToThemselves(std::span<const Region> found) {
  constexpr int longestCycle = 8;
  std::set<const Plan*> plans;
  for (const Region& region : found) {
    if (region.plan->slots.empty() || plans.contains(region.plan)) continue;
    std::uint32_t above = region.parent;
    for (int step = 0; step < longestCycle && above != format::none; ++step, above = found[above].parent)
      if (found[above].plan == region.plan) plans.insert(region.plan);
  }
  return plans;
}

}  // namespace

std::vector<std::uint32_t> startsOfLinkedStructures(std::span<const Region> found) {
  const std::set<const Plan*> linked = plansThatLeadToThemselves(found);
  constexpr std::size_t veryMany = 16'384;
  const bool isVeryLarge = found.size() >= veryMany;
  if (linked.empty() && !isVeryLarge) return {};
  std::vector<std::uint32_t> startOf(found.size(), format::none);
  std::map<std::uint32_t, std::size_t> sizes;
  for (std::uint32_t index = 0; index < found.size(); ++index) {
    const Region& region = found[index];
    if (region.parent >= index) continue;
    const Region& parent = found[region.parent];
    startOf[index] = startOf[region.parent];
    if (startOf[index] == format::none && region.ownership != Ownership::Inline && linked.contains(region.plan))
      startOf[index] = parent.count > 1 && parent.ownership != Ownership::Inline ? region.parent : index;
    if (startOf[index] == format::none && isVeryLarge) {
      const Region& before = found[index - 1];
      if (before.from == region.from && before.parent == region.parent) startOf[index] = startOf[index - 1];
      const bool isArray = region.count > 1 && !region.isBookkeeping && !region.plan->isFlat();
      if (startOf[index] == format::none && region.ownership == Ownership::Storage && (isArray || region.isBookkeeping))
        startOf[index] = index;
    }
    if (startOf[index] != format::none) ++sizes[startOf[index]];
  }
  constexpr std::size_t mostStarts = 32;
  std::vector<std::uint32_t> starts;
  for (const auto& [start, size] : sizes)
    if (size >= found.size() / mostStarts) starts.push_back(start);
  return starts;
}

}  // namespace rhizome::runtime
