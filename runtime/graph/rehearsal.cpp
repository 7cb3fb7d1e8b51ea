#include "runtime/graph/rehearsal.hpp"

#include <algorithm>
#include <boost/unordered_map.hpp>
#include <map>
#include <utility>

#include "runtime/graph/comparison.hpp"
#include "runtime/graph/layout.hpp"
#include "runtime/graph/survey.hpp"
#include "runtime/graph/teardown.hpp"

namespace rhizome::graph {
namespace {

/// The host's memory, but for the blocks that the launch has freed.
class Survivors final : public Memory {
 public:
  explicit Survivors(const Turnover& turnover) : freed_(turnover.freed) {}

  [[nodiscard]] bool admit(Region& region) const override {
    const auto after =
        std::ranges::upper_bound(freed_, region.address, {}, [](const auto& entry) { return entry.block.address; });
    return after == freed_.begin() || region.address - after[-1].block.address >= after[-1].size;
  }

 private:
  std::span<const Turnover::Entry> freed_;
};

}  // namespace

/// The clone. Host code finds variables at their own addresses, so the clone's pointers lead there too; between runs
/// its values for them are set aside, and this memory reads them from there.
struct Rehearsal::State final : Memory {
  struct Variable {
    Address address;
    std::vector<std::byte> aside;
  };

  State(const Subject& subject, void* kernel)
      : module(subject.module), plans(module->plans(subject.program)), originals(rootsOf(plans, subject.type, kernel)) {
    Regions regions = survey(plans, Memory(), originals).regions;
    addAwakenedRoots(regions);
    // Code that only the host runs may use the members that the device leaves alone, so they are cloned too.
    const Survey dormant = surveyDormant(plans, Memory(), regions);
    std::ranges::copy_if(dormant.regions, std::back_inserter(regions),
                         [](const Region& region) { return region.hold != Hold::Mention; });
    const Layout layout(std::move(regions));

    Blocks owned;
    for (const Segment& segment : layout.segments()) {
      starts.push_back(segment.address);
      copies.push_back(copy(segment, layout, owned));
    }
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
  ~State() override {
    if (isAccountedFor)
      tearDown(plans.idle(), *this, holdings);
    else
      holdings.blocks.release();
  }

  /// No path of the kernel's leads to an awakened array, so it is compared as a root, named after the pointer.
  void addAwakenedRoots(std::span<const Region> regions) {
    for (const Region& region : regions) {
      if (!region.isAwakened || region.isBookkeeping) continue;
      const Memory host;
      const Paths paths(plans, host, regions);
      arrayNames.push_back({paths.to(region.parent, region.from).text(), paths.pointerInto(region) - region.address});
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
    // An array keeps the alignment that vector instructions may count on, unless the kernel may have to free it.
    const bool keepsAlignment = owner.isAwakened && !plans.program()->allocates;
    const std::uint8_t alignmentBits = keepsAlignment ? arrayAlignmentBits(segment) : segment.alignmentBits;
    const std::uint64_t skew = segment.address % (std::uint64_t{1} << alignmentBits);
    const Address address = owner.isBlock()
                                ? owned.allocate(segment.size, owner.blockForm())
                                : holdings.blocks.allocate(skew + segment.size, {alignmentBits, owner.form}) + skew;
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
        const auto [strong, weak] = loadCounts(hostBytes(original));
        const Counts outside{strong - inside[original].strong, weak - inside[original].weak - (strong > 0 ? 1 : 0)};
        if (outside.strong > 0 || outside.weak > 0)
          holdings.retainers.push_back({region.address, region.plan->typeId, outside});
      } else if (region.parent == format::none && !layout.regions()[layout.segments()[segment].owner].isBlock()) {
        holdings.objects.push_back(region);
      }
    }
  }

  void forgetFreed(const Turnover& turnover) {
    std::map<Address, std::uint64_t> freed;
    for (const auto& [block, size] : turnover.freed) {
      const auto segment = std::ranges::lower_bound(starts, block.address);
      if (segment != starts.end() && *segment == block.address) freed.emplace(copies[segment - starts.begin()], size);
    }
    holdings.blocks.releaseIf([&](Address block) { return freed.contains(block); });
    std::erase_if(holdings.objects, [&](const Region& object) {
      const auto after = freed.upper_bound(object.address);
      return after != freed.begin() && object.address - std::prev(after)->first < std::prev(after)->second;
    });
  }

  void adopt(const Region& made, BlockForm form) {
    holdings.blocks.adopt({made.address, form});
    holdings.objects.push_back(plans.idle().adopt({.address = made.address, .plan = made.plan, .count = made.count}));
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
  std::vector<Address> starts;      ///< Of the original's segments.
  std::vector<Address> copies;      ///< Of each segment.
  std::vector<Variable> variables;  ///< By rising address.
  Holdings holdings;
  /// If the two runs went different ways, nothing says what the host's has freed. A leak is then the lesser evil.
  bool isAccountedFor = true;
};

Rehearsal::Rehearsal(const Subject& subject, void* kernel) : state_(std::make_unique<State>(subject, kernel)) {}

Rehearsal::~Rehearsal() = default;

Report Rehearsal::compare(const std::function<void(void* clone)>& runOnHost, const Tolerance& tolerance,
                          const Turnover& turnover) {
  const Memory& clone = *state_;
  state_->isAccountedFor = !state_->plans.program()->allocates;
  state_->swapVariables();
  try {
    runOnHost(hostBytes(state_->clones.front().address));
  } catch (...) {
    state_->swapVariables();
    throw;
  }
  state_->swapVariables();
  state_->forgetFreed(turnover);

  std::map<Address, BlockForm> unowned;
  for (const auto& [block, size] : turnover.unowned) unowned.emplace(block.address, block.form);
  const auto adopt = [&](const Region& expected, const Region& actual) {
    if (const auto made = unowned.extract(actual.address)) state_->adopt(expected, made.mapped());
  };
  Report report = compareGraphs(state_->plans, {clone, state_->clones}, {Survivors(turnover), state_->originals},
                                {tolerance, state_->arrayNames, adopt});
  state_->isAccountedFor = state_->isAccountedFor || report.ok();
  return report;
}

}  // namespace rhizome::graph
