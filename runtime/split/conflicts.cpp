// Finds the places that more than one part changed.
#include "runtime/split/merge.hpp"

#include <algorithm>

#include "runtime/split/scalars.hpp"

namespace rhizome::runtime::split {
namespace {

struct PartPatch {
  Patch patch;
  const Result* result;

  [[nodiscard]] std::span<std::byte> flips(Address start, Address end) const {
    return patch.bytes.subspan(start - patch.host, end - start);
  }
};

bool hasFlips(std::span<const std::byte> flips) {
  if (flips.size() == sizeof(Address)) return load(flips.data()) != 0;
  return std::ranges::any_of(flips, [](std::byte bits) { return bits != std::byte(); });
}

/// Both changed something from `start` to `end`, within one word. They may be neighbours, or two halves of one value.
void settleWord(const PartPatch& first, const PartPatch& second, Address start, Address end) {
  for (Address byte = start; byte < end; ++byte) {
    if (!hasFlips(first.flips(byte, byte + 1))) continue;
    const Scalar scalar = scalarAt(first.result->snapshot->layout(), byte);
    const Address from = std::max(start, scalar.address);
    const Address to = std::min(end, scalar.address + scalar.size);
    if (!hasFlips(second.flips(from, to))) continue;
    if (scalar.isStructural) refuseSharing(*first.result, byte, "resized or reassigned it");
    if (!std::ranges::equal(first.flips(from, to), second.flips(from, to)))
      refuseSharing(*first.result, byte, "wrote different values to it");
    std::ranges::fill(second.flips(from, to), std::byte());
  }
}

void settlePatches(const PartPatch& first, const PartPatch& second) {
  const Address last = std::min(first.patch.end(), second.patch.end());
  for (Address start = second.patch.host, end = 0; start < last; start = end) {
    end = std::min(last, alignUp(start + 1, sizeof(Address)));
    if (hasFlips(first.flips(start, end)) && hasFlips(second.flips(start, end))) settleWord(first, second, start, end);
  }
}

void settleFlips(const ResultList& results) {
  std::vector<PartPatch> patches;
  for (const auto& result : results)
    for (const Patch& patch : result->flips) patches.push_back({patch, result.get()});
  std::ranges::sort(patches, {}, [](const PartPatch& one) { return one.patch.host; });
  std::vector<PartPatch> open;
  for (const PartPatch& one : patches) {
    std::erase_if(open, [&](const PartPatch& earlier) { return earlier.patch.end() <= one.patch.host; });
    for (const PartPatch& earlier : open) settlePatches(earlier, one);
    open.push_back(one);
  }
}

class FreedBlocks {
 public:
  explicit FreedBlocks(const ResultList& results) {
    for (const auto& result : results)
      for (const auto& [block, size] : result->freed)
        blocks_.push_back({block.address, block.address + std::max<std::uint64_t>(size, 1), result.get()});
    std::ranges::sort(blocks_, {}, &Freed::start);
    const auto twice = std::ranges::adjacent_find(blocks_, {}, &Freed::start);
    if (twice != blocks_.end()) refuseSharing(*twice->result, twice->start, "freed it");
  }

  /// A part's own changes to a block that it freed are not kept.
  void requireAlive(Address address, const Result& user) const {
    const auto block = std::ranges::upper_bound(blocks_, address, {}, &Freed::end);
    if (block != blocks_.end() && block->start <= address && block->result != &user)
      refuseSharing(user, address, "used it, and one of them freed it");
  }

 private:
  struct Freed {
    Address start;
    Address end;
    const Result* result;
  };

  std::vector<Freed> blocks_;
};

}  // namespace

void settleConflicts(const ResultList& results) {
  settleFlips(results);
  const FreedBlocks freed(results);
  for (const auto& result : results) {
    for (const Patch& patch : result->flips)
      if (hasFlips(patch.bytes)) freed.requireAlive(patch.host, *result);
    for (const CountChange& change : result->counts) freed.requireAlive(change.controlBlock, *result);
    for (const Marked& marked : result->marks) freed.requireAlive(marked.host, *result);
  }
}

}  // namespace rhizome::runtime::split
