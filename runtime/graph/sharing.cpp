#include "runtime/graph/sharing.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace rhizome::graph {
namespace {

void findOverlapsThatDiffer(const std::vector<Pairing>& pairings, Address Pairing::* side,
                            std::vector<SharingDifference>& differences) {
  const auto startOf = [&](std::uint32_t index) { return pairings[index].*side; };
  const auto endOf = [&](std::uint32_t index) { return startOf(index) + pairings[index].size; };
  const auto shiftOf = [&](std::uint32_t index) { return pairings[index].actual - pairings[index].expected; };
  std::vector<std::uint32_t> order(pairings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t index) { return std::pair(startOf(index), index); });

  std::uint32_t furthest = format::none;
  for (const std::uint32_t index : order) {
    if (pairings[index].size == 0) continue;
    if (furthest != format::none && startOf(index) < endOf(furthest) && shiftOf(index) != shiftOf(furthest))
      differences.push_back({std::min(index, furthest), std::max(index, furthest), side == &Pairing::expected});
    if (furthest == format::none || endOf(index) > endOf(furthest)) furthest = index;
  }
}

}  // namespace

std::vector<SharingDifference> findSharingDifferences(const std::vector<Pairing>& pairings) {
  std::vector<SharingDifference> differences;
  findOverlapsThatDiffer(pairings, &Pairing::expected, differences);
  findOverlapsThatDiffer(pairings, &Pairing::actual, differences);
  std::ranges::sort(differences, {}, [](const SharingDifference& found) {
    return std::tuple(found.later, !found.overlapInExpected, found.earlier);
  });
  differences.erase(std::ranges::unique(differences, {}, &SharingDifference::later).begin(), differences.end());
  return differences;
}

}  // namespace rhizome::graph
