#include "runtime/split/merge.hpp"

#include <fmt/format.h>

#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/marshal/graph_lock.hpp"
#include "runtime/split/scalars.hpp"
#include "runtime/support/byte_diff.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/types/control_block.hpp"

namespace rhizome::runtime::split {
namespace {

/// What all parts did to one reference count.
struct CountSum {
  std::int32_t change = 0;
  std::size_t parts = 0;
  bool isLast = false;
  Address controlBlock = 0;
  std::int32_t Counts::* count = nullptr;

  /// Parts that each dropped an owner may between them have dropped the last, so the host drops one itself.
  [[nodiscard]] bool leavesOneToHost() const { return parts > 1 && change < 0; }
};

/// By the address of each count.
std::map<Address, CountSum> sumsOfCounts(const ResultList& results) {
  std::map<Address, CountSum> sums;
  for (const auto& result : results) {
    for (const auto& [block, change, onDevice] : result->counts) {
      for (const auto count : {&Counts::strong, &Counts::weak}) {
        if (change.*count == 0) continue;
        const Address address = addressOf(&(countsAt(block).*count));
        CountSum& sum = sums[address];
        sum = {sum.change + change.*count, sum.parts + 1, sum.isLast || onDevice.*count == 0, block, count};
        if (sum.parts > 1 && sum.isLast) refuseSharing(*result, address, "shared it, and one of them destroyed it");
      }
    }
  }
  return sums;
}

void apply(Result& result) noexcept {
  // A patch is emptied once it is applied, since the work may be repeated.
  inParallelOrAlone(result.flips.size(), [&](std::uint64_t index) {
    Patch& patch = result.flips[index];
    flipBits(hostBytes(patch.host), std::exchange(patch.bytes, {}));
  });
  for (const Patch& patch : result.fresh) std::memcpy(hostBytes(patch.host), patch.bytes.data(), patch.bytes.size());
  result.newBlocks.release();
}

void applyAll(const ResultList& results, const std::map<Address, CountSum>& sums) noexcept {
  const ShapeLock lock(std::ranges::any_of(results, [](const auto& result) { return result->changesShape; }));
  for (const AddressRange& part : results.front()->zeroed) std::memset(hostBytes(part.start), 0, part.size());
  for (const auto& result : results) apply(*result);
  for (const auto& [address, sum] : sums) {
    Counts change;
    change.*sum.count = sum.change + (sum.leavesOneToHost() ? 1 : 0);
    adjustCounts(sum.controlBlock, change);
  }
  for (const auto& result : results)
    for (const auto& [block, size] : result->freed) freeBlock(block.address, block.form);
}

void commit(const ResultList& results, const std::map<Address, CountSum>& sums) noexcept {
  applyAll(results, sums);
  // The user's destructors may run here, so other launches are no longer held back.
  for (const auto& [address, sum] : sums)
    if (sum.leavesOneToHost()) (sum.count == &Counts::strong ? releaseShare : releaseWeakShare)(sum.controlBlock);
}

}  // namespace

void merge(const ResultList& results) {
  mergeSums(results);
  settleConflicts(results);
  commit(results, sumsOfCounts(results));
}

void refuseSharing(const Result& result, Address address, std::string_view reason) {
  const Snapshot& snapshot = *result.snapshot;
  throw GraphError(fmt::format("cannot merge '{}': {} was split between devices or into pieces, and several parts {}",
                               pathAt(snapshot, address), snapshot.plans().program()->name, reason));
}

}  // namespace rhizome::runtime::split
