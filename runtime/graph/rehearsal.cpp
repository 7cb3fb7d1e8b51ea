#include "runtime/graph/rehearsal.hpp"

#include <algorithm>
#include <boost/unordered_map.hpp>

#include "runtime/graph/comparison.hpp"
#include "runtime/graph/layout.hpp"
#include "runtime/graph/survey.hpp"
#include "runtime/graph/teardown.hpp"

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
    std::vector<Region> regions = survey(plans, Memory(), originals).regions;
    addAwakenedRoots(regions);
    // Code that only the host runs may use the members that the device leaves alone, so they are cloned too.
    const Survey dormant = surveyDormant(plans, Memory(), regions);
    std::ranges::copy_if(dormant.regions, std::back_inserter(regions),
                         [](const Region& region) { return region.hold != Hold::Mention; });
    const Layout layout(std::move(regions));

    Blocks owned;
    for (const Segment& segment : layout.segments()) copies.push_back(copy(segment, layout, owned));
    layout.forEachPointer([&](const Pointer& pointer) {
      if (pointer.target == format::none) return;
      store(const_cast<std::byte*>(at(copies[pointer.segment] + pointer.offset, sizeof(Address))),
            cloneOf(layout, pointer.target, pointer.value));
    });
    for (Region root : originals) {
      root.address = cloneOf(layout, layout.find(root.address), root.address);
      clones.push_back(root);
    }
    noteHoldings(layout, dormant);
    owned.release();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() override { tearDown(plans.idle(), *this, holdings); }

  /// No path of the kernel's leads to an awakened array, so it is compared as a root, named after the pointer.
  void addAwakenedRoots(std::span<const Region> regions) {
    for (const Region& region : regions) {
      if (!region.isAwakened) continue;
      const std::string name = Paths(plans, Memory(), regions).to(region.parent, region.from).text();
      arrayNames.push_back({name, Memory().read(region.from) - region.address});
      originals.push_back(region);
      originals.back().parent = format::none;
      originals.back().from = arrayNames.size() - 1;
    }
  }

  Address copy(const Segment& segment, const Layout& layout, Blocks& owned) {
    const std::byte* const bytes = hostBytes(segment.address);
    if (segment.hold == Hold::Variable) variables.push_back({segment.address, {bytes, bytes + segment.size}});
    if (segment.isStatic()) return segment.address;
    const Region& owner = layout.regions()[segment.owner];
    const Address address =
        owner.isBlock()
            ? owned.allocate(segment.size, {owner.alignmentBits()})
            : holdings.blocks.allocate(segment.skew() + segment.size, {segment.alignmentBits}) + segment.skew();
    std::memcpy(hostBytes(address), bytes, segment.used);
    return address;
  }

  [[nodiscard]] Address cloneOf(const Layout& layout, std::uint32_t segment, Address address) const {
    return copies[segment] + (address - layout.segments()[segment].address);
  }

  /// Counts are cloned as they are, since a kernel can read them. The clone stands in for the owners outside.
  void noteHoldings(const Layout& layout, const Survey& dormant) {
    boost::unordered_map<Address, Counts> inside;
    for (const Share& share : dormant.shares) {
      Counts& counts = inside[share.controlBlock];
      ++(share.isWeak ? counts.weak : counts.strong);
    }
    for (Region region : dormant.regions) {
      if (region.hold == Hold::Mention || region.plan->isFlat()) continue;
      const std::uint32_t segment = layout.find(region.address);
      const Address original = std::exchange(region.address, cloneOf(layout, segment, region.address));
      if (region.hold == Hold::Shared) {
        const auto [strong, weak] = Memory().read<Counts>(original + countsOffset);
        const Counts outside{strong - inside[original].strong, weak - inside[original].weak - (strong > 0 ? 1 : 0)};
        if (outside.strong > 0 || outside.weak > 0)
          holdings.retainers.push_back({region.address, region.plan->typeId, outside});
      } else if (region.parent == format::none && !layout.regions()[layout.segments()[segment].owner].isBlock()) {
        holdings.objects.push_back(region);
      }
    }
  }

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t /*size*/) const override {
    const auto after = std::ranges::upper_bound(variables, address, {}, &Variable::address);
    if (after == variables.begin()) return hostBytes(address);
    const auto& [start, aside] = *std::prev(after);
    return address - start < aside.size() ? &aside[address - start] : hostBytes(address);
  }

  /// Only the bytes that differ are written, since a variable may be read-only.
  void swapVariables() noexcept {
    for (auto& [address, aside] : variables) {
      std::byte* own = hostBytes(address);
      for (std::byte& other : aside) {
        if (*own != other) std::swap(*own, other);
        ++own;
      }
    }
  }

  std::shared_ptr<const Module> module;
  const Plans& plans;
  std::vector<Region> originals;  ///< The roots to compare.
  std::vector<Region> clones;
  std::vector<ArrayName> arrayNames;
  std::vector<Address> copies;      ///< Of each segment.
  std::vector<Variable> variables;  ///< By rising address.
  Holdings holdings;
};

Rehearsal::Rehearsal(const Subject& subject, void* kernel) : state_(std::make_unique<State>(subject, kernel)) {}

Rehearsal::~Rehearsal() = default;

Report Rehearsal::compare(const std::function<void(void* clone)>& runOnHost, const Tolerance& tolerance) {
  state_->swapVariables();
  try {
    runOnHost(hostBytes(state_->clones.front().address));
  } catch (...) {
    state_->swapVariables();
    throw;
  }
  state_->swapVariables();
  return compareGraphs(state_->plans, {*state_, state_->clones}, {Memory(), state_->originals}, tolerance,
                       state_->arrayNames);
}

}  // namespace rhizome::graph
