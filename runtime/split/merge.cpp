#include "runtime/split/merge.hpp"

#include <fmt/format.h>

#include <atomic>
#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/graph/claim.hpp"
#include "runtime/graph/control_block.hpp"
#include "runtime/graph/parallel.hpp"
#include "runtime/graph/scalars.hpp"
#include "runtime/split/conflicts.hpp"
#include "runtime/split/sums.hpp"

namespace rhizome::split {
namespace {

/// What all parts did to one reference count.
struct Tally {
  std::int32_t change = 0;
  std::size_t parts = 0;
  bool isLast = false;
  graph::Address controlBlock = 0;

  /// Parts that each dropped an owner may between them have dropped the last, so the host drops one itself.
  [[nodiscard]] bool leavesOneToHost() const { return parts > 1 && change < 0; }
};

std::map<graph::Address, Tally> talliesOf(const ResultList& results) {
  std::map<graph::Address, Tally> tallies;
  for (const auto& result : results) {
    const graph::Layout& layout = result->snapshot->staging().layout();
    for (const auto& [count, change, isLast] : result->changes.counts) {
      Tally& tally = tallies[count];
      tally = {tally.change + change, tally.parts + 1, tally.isLast || isLast,
               layout.segments()[layout.find(count)].address};
      if (tally.parts > 1 && tally.isLast) refuseSharing(*result, count, "shared it, and one of them destroyed it");
    }
  }
  return tallies;
}

void apply(graph::Changes& changes) noexcept {
  // A patch is emptied once it is applied, since the work may be repeated.
  graph::inParallelOrAlone(changes.flips.size(), [&](std::uint64_t index) {
    graph::Patch& patch = changes.flips[index];
    graph::flipBits(graph::hostBytes(patch.host), std::exchange(patch.bytes, {}));
  });
  for (const graph::Patch& patch : changes.fresh)
    std::memcpy(graph::hostBytes(patch.host), patch.bytes.data(), patch.bytes.size());
  changes.made.release();
}

void applyAll(const ResultList& results, const std::map<graph::Address, Tally>& tallies) noexcept {
  const graph::ShapeLock lock(
      std::ranges::any_of(results, [](const auto& result) { return result->changes.hasReshaped; }));
  for (const auto& result : results) apply(result->changes);
  for (const auto& [count, tally] : tallies)
    std::atomic_ref(*reinterpret_cast<std::int32_t*>(graph::hostBytes(count))) +=
        tally.change + (tally.leavesOneToHost() ? 1 : 0);
  for (const auto& result : results)
    for (const auto& [block, size] : result->changes.freed) graph::freeBlock(block.address, block.form);
}

void commit(const ResultList& results, const std::map<graph::Address, Tally>& tallies) noexcept {
  applyAll(results, tallies);
  // The user's destructors may run here, so other launches are no longer held back.
  for (const auto& [count, tally] : tallies) {
    if (!tally.leavesOneToHost()) continue;
    const bool isStrong = count == tally.controlBlock + graph::countsOffset + offsetof(graph::Counts, strong);
    (isStrong ? graph::releaseShare : graph::releaseWeakShare)(tally.controlBlock);
  }
}

}  // namespace

void merge(const ResultList& results) {
  mergeSums(results);
  settleConflicts(results);
  commit(results, talliesOf(results));
}

void refuseSharing(const Result& result, graph::Address address, std::string_view reason) {
  const graph::Staging& staging = result.snapshot->staging();
  throw GraphError(fmt::format("cannot merge '{}': {} was split between devices or into pieces, and several parts {}",
                               graph::pathAt(staging, address), staging.plans().program()->name, reason));
}

}  // namespace rhizome::split
