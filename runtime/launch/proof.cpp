#include "runtime/launch/proof.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "runtime/launch/interval.hpp"

namespace rhizome::runtime {
namespace {

using format::Bound;

class Prover {
 public:
  /// For all the items of `range`, or for the one with the global id `item`.
  Prover(const format::Proof& proof, std::span<const std::uint64_t> inputs, const Range& range,
         std::optional<Extent> item = std::nullopt)
      : bounds_(proof.bounds), inputs_(inputs), range_(range), item_(item) {
    known_.reserve(proof.bounds.size());
    for (const Bound& bound : proof.bounds)
      known_.push_back((bound.operands.empty() ? leaf(bound) : compound(bound)).tidied());
  }

  const Interval& operator[](std::uint32_t bound) const { return known_[bound]; }

  bool areEmpty(std::span<const std::uint32_t> bounds) const {
    return std::ranges::all_of(bounds, [&](std::uint32_t bound) { return known_[bound].isEmpty(); });
  }

 private:
  Interval leaf(const Bound& bound) const {
    const auto exactly = [&](std::uint64_t value) { return Interval{value, value, bound.bits}; };
    const auto upTo = [&](std::uint64_t count) { return Interval{0, Wide{count} - 1, bound.bits}; };
    if (bound.kind == Bound::Kind::Constant) return exactly(bound.value);
    if (bound.kind == Bound::Kind::Input) return exactly(inputs_[bound.value]);
    if (bound.kind == Bound::Kind::Any) return Interval::everything(bound.bits);

    const std::size_t size = range_.size()[bound.value];
    if (bound.kind == Bound::Kind::GlobalSize) return exactly(size);
    if (bound.kind == Bound::Kind::GlobalId && item_) return exactly((*item_)[bound.value]);
    const bool isId = bound.kind == Bound::Kind::LocalId || bound.kind == Bound::Kind::GroupId;
    if (bound.kind == Bound::Kind::GlobalId || (isId && !range_.group())) return upTo(size);
    if (!range_.group()) return Interval::everything(bound.bits);
    const std::size_t group = (*range_.group())[bound.value];
    const std::size_t count =
        bound.kind == Bound::Kind::LocalId || bound.kind == Bound::Kind::GroupSize ? group : size / group;
    return isId ? upTo(count) : exactly(count);
  }

  Interval compound(const Bound& bound) const {
    const auto operand = [&](std::size_t index) { return known_[bound.operands[index]]; };
    if (bound.kind == Bound::Kind::Either) return hull(operand(0), operand(1));
    if (bound.kind == Bound::Kind::Induction) return induce(operand(0), operand(1), operand(2), bound.isSigned);
    // An expression with no value is never reached.
    if (std::ranges::any_of(bound.operands, [&](std::uint32_t index) { return known_[index].isEmpty(); }))
      return {0, -1, bound.bits};
    if (bound.kind == Bound::Kind::InStep) {
      const Bound& counter = bounds_[bound.operands[1]];
      return inStep(operand(0), operand(1), known_[counter.operands[1]], operand(2));
    }
    if (bound.kind != Bound::Kind::Convert) return combine(bound, operand(0), operand(1));
    const Interval source = bound.bits > operand(0).bits ? operand(0).readAs(bound.isSigned) : operand(0);
    return {source.low, source.high, bound.bits};
  }

  std::span<const Bound> bounds_;
  std::span<const std::uint64_t> inputs_;
  const Range& range_;
  std::optional<Extent> item_;
  std::vector<Interval> known_;  ///< By bound.
};

/// The bytes from one item's element to the next's, if a store goes through the elements in the order of the items.
std::optional<std::uint64_t> strideOf(const format::Fill& fill, const Prover& all, std::span<const Prover> neighbours,
                                      const Range& range) {
  const Interval& addresses = all[fill.address];
  std::optional<Wide> stride;
  Wide items = 1;
  for (std::size_t d = 0; d < range.size().size(); items *= range.size()[d++]) {
    if (range.size()[d] == 1) continue;
    const Interval& next = neighbours[d][fill.address];
    const Wide step = next.low - addresses.low;
    if (next.width() != 0 || step <= 0 || step != stride.value_or(step) * items) return std::nullopt;
    stride = step / items;
  }
  // An address that wraps on the way spans another width.
  const bool isRow = stride && addresses.low > 0 && addresses.width() == *stride * (items - 1);
  return isRow ? std::optional<std::uint64_t>(*stride) : std::nullopt;
}

}  // namespace

bool cannotFail(const format::Proof& proof, std::span<const std::uint64_t> inputs, const Range& range) {
  return Prover(proof, inputs, range).areEmpty(proof.failures);
}

format::Switches provedSwitches(const format::Proof& proof, std::span<const std::uint64_t> inputs, const Range& range) {
  const Prover prover(proof, inputs, range);
  format::Switches all = 0;
  format::Switches inDoubt = 0;
  for (std::size_t index = 0; index < proof.failures.size(); ++index) {
    all |= proof.switches[index];
    if (!prover[proof.failures[index]].isEmpty()) inDoubt |= proof.switches[index];
  }
  return all & ~inDoubt;
}

std::vector<AddressRange> filledMemory(const format::Proof& proof, std::span<const std::uint64_t> inputs,
                                       const Range& range) {
  if (proof.fills.empty() || range.steps()) return {};  // A step may run only part of the range.
  const auto proverAt = [&](const Extent& item) { return Prover(proof, inputs, range, item); };
  const Prover all(proof, inputs, range);
  const Prover first = proverAt({0, 0, 0});
  const std::array neighbours{proverAt({1, 0, 0}), proverAt({0, 1, 0}), proverAt({0, 0, 1})};

  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> sizes;  // By stride and first address.
  for (const format::Fill& fill : proof.fills) {
    if (!all.areEmpty(fill.detours) || first[fill.address].high != all[fill.address].low) continue;
    if (const auto stride = strideOf(fill, all, neighbours, range)) sizes[{*stride, all[fill.address].low}] = fill.size;
  }

  // Several stores, one for each member, may fill an element together.
  std::vector<AddressRange> filled;
  for (const auto& [key, size] : sizes) {
    const auto [stride, start] = key;
    std::uint64_t covered = size;
    while (covered < stride && sizes.contains({stride, start + covered}))
      covered += sizes.at({stride, start + covered});
    if (covered == stride) filled.push_back(AddressRange::of(start, stride * range.itemCount()));
  }
  return filled;
}

}  // namespace rhizome::runtime
