#include "runtime/graph/rehearsal.hpp"

#include <algorithm>

#include "runtime/graph/blocks.hpp"
#include "runtime/graph/comparison.hpp"
#include "runtime/graph/layout.hpp"
#include "runtime/graph/survey.hpp"

namespace rhizome::graph {

/// The clone. Host code finds variables at their own addresses, so the clone's pointers lead there too; between runs
/// its values for them are set aside, and this memory reads them from there.
struct Rehearsal::State final : Memory {
  struct Variable {
    Address address;
    std::vector<std::byte> aside;
  };

  State(const Subject& subject, void* kernel)
      : module(subject.module), plans(module->plans(subject.program)), originals(rootsOf(plans, subject.type, kernel)) {
    const Layout layout(survey(plans, Memory(), originals));
    Blocks owned;
    std::vector<Address> copies;
    copies.reserve(layout.segments().size());
    for (const Segment& segment : layout.segments())
      copies.push_back(copy(segment, layout.regions()[segment.owner].isBlock() ? owned : loose));
    const auto moved = [&](std::uint32_t segment, Address address) {
      return copies[segment] + (address - layout.segments()[segment].address);
    };
    layout.forEachPointer([&](const Pointer& pointer) {
      if (pointer.target == format::none) return;
      store(const_cast<std::byte*>(at(copies[pointer.segment] + pointer.offset, sizeof(Address))),
            moved(pointer.target, pointer.value));
    });
    for (std::size_t index = 0; index < layout.regions().size(); ++index) {
      Region region = layout.regions()[index];
      if (region.parent != format::none && !(region.isBorrowed() && layout.isOutermost(index))) continue;
      if (layout.regions()[layout.segments()[layout.segmentOf(index)].owner].isBlock() && region.isBorrowed()) continue;
      region.address = moved(layout.segmentOf(index), region.address);
      owners.push_back(region);
    }
    owned.release();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() override { freeOwnedBlocks(plans, *this, owners); }

  Address copy(const Segment& segment, Blocks& blocks) {
    const std::byte* const bytes = hostBytes(segment.address);
    if (segment.hold == Hold::Variable) variables.push_back({segment.address, {bytes, bytes + segment.size}});
    if (segment.isStatic()) return segment.address;
    const Address address = blocks.allocate(segment.skew() + segment.size, {segment.alignmentBits}) + segment.skew();
    std::memcpy(hostBytes(address), bytes, segment.used);
    return address;
  }

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t /*size*/) const override {
    const auto after = std::ranges::upper_bound(variables, address, {}, &Variable::address);
    if (after == variables.begin()) return hostBytes(address);
    const auto& [start, aside] = *std::prev(after);
    return address - start < aside.size() ? &aside[address - start] : hostBytes(address);
  }

  /// Only the bytes that differ are written, since a variable may be read-only.
  void swapVariables() noexcept {
    for (auto& [address, aside] : variables)
      for (std::byte* own = hostBytes(address); std::byte & other : aside) {
        if (*own != other) std::swap(*own, other);
        ++own;
      }
  }

  std::shared_ptr<const Module> module;
  const Plans& plans;
  std::vector<Region> originals;
  std::vector<Variable> variables;  ///< By rising address.
  Blocks loose;                     ///< The blocks that nothing in the graph owns.
  std::vector<Region> owners;       ///< The clones of `originals`, then the objects in `loose`.
};

Rehearsal::Rehearsal(const Subject& subject, void* kernel) : state_(std::make_unique<State>(subject, kernel)) {}

Rehearsal::~Rehearsal() = default;

Report Rehearsal::compare(const std::function<void(void* clone)>& runOnHost, const Tolerance& tolerance) {
  state_->swapVariables();
  try {
    runOnHost(hostBytes(state_->owners.front().address));
  } catch (...) {
    state_->swapVariables();
    throw;
  }
  state_->swapVariables();
  const std::span<const Region> clones = std::span(state_->owners).first(state_->originals.size());
  return compareGraphs(state_->plans, {*state_, clones}, {Memory(), state_->originals}, tolerance);
}

}  // namespace rhizome::graph
