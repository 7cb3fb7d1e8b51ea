// Merges the values that several parts used atomically.
#include "runtime/split/merge.hpp"

#include <algorithm>
#include <bit>

#include "format/marks.hpp"

namespace rhizome::runtime::split {
namespace {

struct Use {
  Marked marked;
  Result* result;
};

/// Null if the part left the value as it was.
std::byte* flipsAt(Result& result, Address host) {
  const auto patch = std::ranges::upper_bound(result.flips, host, {}, &Patch::end);
  return patch != result.flips.end() && patch->host <= host ? &patch->bytes[host - patch->host] : nullptr;
}

/// Every part started from the host's value, so all but the first add only what they changed it by.
template <class Number, class Bits = Number>
void addUp(std::span<const Use> uses) {
  const Address host = uses.front().marked.host;
  const auto start = load<Bits>(hostBytes(host));
  std::byte* keeper = nullptr;
  Number total{};
  for (const Use& use : uses) {
    std::byte* const flips = flipsAt(*use.result, host);
    if (!flips || load<Bits>(flips) == 0) continue;
    const auto reached = std::bit_cast<Number>(static_cast<Bits>(start ^ load<Bits>(flips)));
    total = keeper ? total + (reached - std::bit_cast<Number>(start)) : reached;
    store(keeper = flips, Bits());
  }
  if (keeper) store<Bits>(keeper, start ^ std::bit_cast<Bits>(total));
}

void mergeUses(std::span<const Use> uses) {
  unsigned marks = 0;
  for (const Use& use : uses) marks |= use.marked.mark;
  constexpr unsigned shift = format::markSizeShift;
  if (marks % (1 << shift) == format::loadMark) return;
  switch (marks) {
    case format::integerSumMark | 1 << shift: return addUp<std::uint8_t>(uses);
    case format::integerSumMark | 2 << shift: return addUp<std::uint16_t>(uses);
    case format::integerSumMark | 4 << shift: return addUp<std::uint32_t>(uses);
    case format::integerSumMark | 8 << shift: return addUp<std::uint64_t>(uses);
    case format::realSumMark | 4 << shift: return addUp<float, std::uint32_t>(uses);
    case format::realSumMark | 8 << shift: return addUp<double, std::uint64_t>(uses);
    default:
      refuseSharing(
          *uses.front().result, uses.front().marked.host,
          "used it as a monitor or an atomic, or locked it; only additions whose result is unused can be merged");
  }
}

}  // namespace

void mergeSums(const ResultList& results) {
  std::vector<Use> uses;
  for (const auto& result : results)
    for (const Marked& marked : result->marks) uses.push_back({marked, result.get()});
  std::ranges::stable_sort(uses, {}, [](const Use& use) { return use.marked.host; });
  for (auto first = uses.begin(), end = first; first != uses.end(); first = end) {
    end = std::find_if(first, uses.end(), [&](const Use& use) { return use.marked.host != first->marked.host; });
    if (end - first > 1) mergeUses({first, end});
  }
}

}  // namespace rhizome::runtime::split
