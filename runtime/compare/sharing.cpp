#include "runtime/compare/sharing.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace rhizome::runtime {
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

/// Empties the pairings that lie in one of `displaced`, at the same place on both sides.
void dropDisplaced(std::vector<Pairing>& pairings, std::vector<Pairing> displaced) {
  std::ranges::sort(displaced, {}, &Pairing::expected);
  for (Pairing& pairing : pairings) {
    const auto after = std::ranges::upper_bound(displaced, pairing.expected, {}, &Pairing::expected);
    if (after == displaced.begin()) continue;
    const std::uint64_t offset = pairing.expected - after[-1].expected;
    if (offset + pairing.size <= after[-1].size && pairing.actual == after[-1].actual + offset) pairing.size = 0;
  }
}

}  // namespace

std::vector<SharingDifference> findSharingDifferences(std::vector<Pairing>& pairings, std::vector<Pairing> displaced) {
  dropDisplaced(pairings, std::move(displaced));
  std::vector<SharingDifference> differences;
  findOverlapsThatDiffer(pairings, &Pairing::expected, differences);
  findOverlapsThatDiffer(pairings, &Pairing::actual, differences);
  std::ranges::sort(differences, {}, [](const SharingDifference& found) {
    return std::tuple(found.later, !found.overlapInExpected, found.earlier);
  });
  differences.erase(std::ranges::unique(differences, {}, &SharingDifference::later).begin(), differences.end());
  return differences;
}

}  // namespace rhizome::runtime
