#include "runtime/compare/reference_run.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/compare/comparison.hpp"
#include "runtime/marshal/writer.hpp"
#include "runtime/traverse/pools.hpp"
#include "runtime/traverse/restoring.hpp"
#include "runtime/traverse/teardown.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {
namespace {

/// The host's memory, without the blocks that the launch has freed.
class Survivors final : public Memory {
 public:
  explicit Survivors(const AllocationChanges& allocations) : freed_(allocations.freed) {}

  [[nodiscard]] bool admit(Region& region) const override {
    const auto after =
        std::ranges::upper_bound(freed_, region.address, {}, [](const auto& entry) { return entry.block.address; });
    return after == freed_.begin() || region.address - after[-1].block.address >= after[-1].size;
  }

 private:
  std::span<const AllocationChanges::Entry> freed_;
};

/// Whether the word at `offset` in an array of `plan` is a reference, or the `this` of a closure.
bool isReferenceAt(const Plan& plan, std::uint64_t offset) {
  if (plan.type->kind == format::Kind::Reference) return true;
  offset %= plan.size;
  return std::ranges::any_of(plan.parts, [&](const Subobject& part) {
    return offset - part.offset < part.size() &&
           (part.name == "this" || isReferenceAt(*part.plan, offset - part.offset));
  });
}

}  // namespace

/// The clone. Host code finds variables at their fixed addresses, so the clone's pointers lead there too. Except while
/// it runs, the clone's values for them are kept in `variables`, and this `Memory` reads them from there.
struct ReferenceRun::State final : Memory, private Writer {
  struct Variable {
    Address address;
    std::vector<std::byte> saved;
  };

  State(const TypeHandle& handle, void* kernel)
      : module(handle.module), plans(module->plans(handle.program)), originals(rootsOf(plans, handle.type, kernel)) {
    Regions regions = traverse(plans, Memory(), originals).regions;
    const std::uint32_t usedCount = regions.size();
    addIncludedRoots(regions);
    // Code that only the host runs may use the members that the device leaves alone, so they are cloned too.
    const Traversal unused = traverseUnused(plans, Memory(), regions);
    std::ranges::copy_if(unused.regions, std::back_inserter(regions),
                         [](const Region& region) { return region.ownership != Ownership::UnusedView; });
    // Their parents are numbered within their own traversal.
    for (Region& region : std::span(regions).subspan(usedCount)) region.isNode = false;
    const Layout layout(std::move(regions));

    Blocks owned;
    for (std::uint32_t index = 0; index < layout.segments().size(); ++index) {
      const Segment& segment = layout.segments()[index];
      starts.push_back(segment.address);
      copies.push_back(allocate(segment, layout, owned));
    }
    if (plans.hasKeyOrders()) keepOrderOfBlocks(layout);
    for (std::uint32_t index = 0; index < layout.segments().size(); ++index)
      if (layout.segments()[index].ownership != Ownership::Constant) copySegment(layout, index);
    relocatePointers(plans, layout);
    restoreOutsideReferences(layout);
    restoreAll(layout);
    for (Region root : originals) {
      root.address += shiftOf(layout.find(root.address));
      clones.push_back(root);
    }
    noteContents(layout, unused);
    owned.release();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() override {
    if (isAccountedFor)
      tearDown(plans.ownedOnly(), *this, contents);
    else
      contents.blocks.release();
  }

  /// No member of the kernel leads to an array that was included by pointer, so it is compared as a root of its own.
  void addIncludedRoots(std::span<const Region> regions) {
    // An allocator's pool has addresses among its bytes, and the containers speak for what it holds.
    const AddressRanges pooled = pooledBlocksIn(regions);
    for (const Region& region : regions) {
      if (!region.isIncludedByPointer || region.isBookkeeping || pooled.meets(region.bytes())) continue;
      const Memory host;
      const Paths paths(plans, host, regions);
      arrayNames.push_back({paths.to(region.parent, region.from).text(), paths.pointerInto(region) - region.address});
      originals.push_back(region);
      originals.back().parent = format::none;
      originals.back().from = arrayNames.size() - 1;
    }
  }

  Address allocate(const Segment& segment, const Layout& layout, Blocks& owned) {
    if (segment.ownership == Ownership::Variable)
      variables.push_back({segment.address, {hostBytes(segment.address), hostBytes(segment.end())}});
    if (segment.isStatic()) return segment.address;
    const Region& owner = layout.regions()[segment.owner];
    // An array keeps the alignment that vector instructions may count on, unless the kernel may have to free it.
    const bool keepsAlignment = owner.isIncludedByPointer && !plans.program()->allocates;
    std::uint8_t alignmentBits = keepsAlignment ? arrayAlignmentBits(segment) : segment.alignmentBits;
    if (owner.isPooled && plans.program()->allocates)
      alignmentBits = std::min<int>(alignmentBits, std::countr_zero(segment.address));
    const std::uint64_t skew = segment.address % (std::uint64_t{1} << alignmentBits);
    return owner.isBlock() ? owned.allocate(segment.size, contents.formOfCopy(owner.blockForm()))
                           : contents.blocks.allocate(skew + segment.size, {alignmentBits, owner.form}) + skew;
  }

  /// Gives blocks that could take each other's places the order of the originals, so that containers which are keyed by
  /// their addresses have the same order too.
  void keepOrderOfBlocks(const Layout& layout) {
    using Kind = std::tuple<std::uint64_t, Ownership, format::BlockHeader::Form, Address, int, std::uint64_t>;
    std::map<Kind, std::vector<std::uint32_t>> kinds;
    for (std::uint32_t index = 0; index < layout.segments().size(); ++index) {
      const Segment& segment = layout.segments()[index];
      const Region& owner = layout.regions()[segment.owner];
      if (segment.isStatic() || (owner.isIncludedByPointer && !plans.program()->allocates)) continue;
      kinds[Kind(segment.size, owner.ownership, owner.form, Address{owner.resource}, segment.alignmentBits,
                 segment.skew())]
          .push_back(index);
    }
    for (const auto& [kind, segments] : kinds) {
      std::vector<Address> blocks;
      for (const std::uint32_t index : segments) blocks.push_back(copies[index]);
      std::ranges::sort(blocks);
      for (std::size_t place = 0; place < blocks.size(); ++place) copies[segments[place]] = blocks[place];
    }
  }

  void restoreAll(const Layout& layout) {
    std::vector<Restoration> restorations = listRestorations(plans, layout.regions());
    if (restorations.empty()) return;
    swapVariables();
    for (Restoration& restoration : restorations) {
      restoration.slot += shiftOf(layout.find(restoration.slot));
      restore(restoration, contents.resource);
    }
    swapVariables();
  }

  [[nodiscard]] std::uint64_t shiftOf(std::uint32_t segment) const override {
    return copies[segment] - starts[segment];
  }
  [[nodiscard]] std::byte* bytesFor(AddressRange copy) override {
    return const_cast<std::byte*>(at(copy.start, copy.size()));
  }
  /// The clone runs on the host, so what lies outside the graph keeps its address.
  [[nodiscard]] Address relocated(const Plans& /*plans*/, const Pointer& pointer) const override {
    return pointer.value + (pointer.target == format::none ? 0 : shiftOf(pointer.target));
  }

  /// A reference that only the host's code follows, such as one to a constant that Clang folds, may lead to the very
  /// next variable after one of the graph. It would pass for a pointer to the end of that one.
  void restoreOutsideReferences(const Layout& layout) {
    layout.forEachPointer([&](const Pointer& pointer) {
      if (pointer.target == format::none || pointer.value != layout.segments()[pointer.target].end()) return;
      const Region& holder = layout.regions()[pointer.region];
      const Address word = layout.segments()[pointer.segment].address + pointer.offset;
      if (isReferenceAt(*holder.plan, word - holder.address))
        writePointer(pointer, word + shiftOf(pointer.segment), pointer.value);
    });
  }

  /// Counts are cloned as they are, since a kernel can read them. `externalOwners` stands in for those outside the
  /// graph.
  void noteContents(const Layout& layout, const Traversal& unused) {
    ShareCounts inside = countShares(unused.shares);
    for (Region region : unused.regions) {
      if (region.ownership == Ownership::UnusedView || region.plan->isFlat()) continue;
      const std::uint32_t segment = layout.find(region.address);
      const Address original = std::exchange(region.address, region.address + shiftOf(segment));
      if (region.ownership == Ownership::Shared) {
        const auto [strong, weak] = loadCounts(hostBytes(original));
        const Counts outside{strong - inside[original].strong, weak - inside[original].weak - (strong > 0 ? 1 : 0)};
        if (outside.strong > 0 || outside.weak > 0) contents.externalOwners.push_back({region.address, outside});
      } else if (region.parent == format::none && !layout.regions()[layout.segments()[segment].owner].isBlock()) {
        contents.objects.push_back(region);
      }
    }
  }

  void forgetFreed(const AllocationChanges& allocations) {
    std::map<Address, Address> freed;
    for (const auto& [block, size] : allocations.freed) {
      const auto segment = std::ranges::lower_bound(starts, block.address);
      if (segment == starts.end() || *segment != block.address) continue;
      const Address copy = copies[segment - starts.begin()];
      freed.emplace(copy, copy + size);
    }
    contents.forget(freed);
  }

  void adopt(const Region& made, BlockForm form) {
    contents.blocks.adopt({made.address, form});
    contents.objects.push_back(
        plans.ownedOnly().adopt({.address = made.address, .plan = made.plan, .count = made.count}));
  }

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t /*size*/) const override {
    const auto after = std::ranges::upper_bound(variables, address, {}, &Variable::address);
    if (after == variables.begin()) return hostBytes(address);
    const auto& [start, saved] = *std::prev(after);
    return address - start < saved.size() ? &saved[address - start] : hostBytes(address);
  }

  /// Only the bytes that differ are written, since a variable may be read-only.
  void swapVariables() noexcept {
    for (auto& [address, saved] : variables) {
      std::byte* own = hostBytes(address);
      for (std::byte& other : saved) {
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
  OwnedObjects contents;
  /// False if the two runs went different ways: then nothing says what the host's run freed, and the clone is leaked.
  bool isAccountedFor = true;
};

ReferenceRun::ReferenceRun(const TypeHandle& handle, void* kernel) : state_(std::make_unique<State>(handle, kernel)) {}

ReferenceRun::~ReferenceRun() = default;

Report ReferenceRun::compare(const std::function<void(void* clone)>& runOnHost, const Tolerance& tolerance,
                             const AllocationChanges& allocations) {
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
  state_->forgetFreed(allocations);

  std::map<Address, BlockForm> unowned;
  for (const auto& [block, size] : allocations.unowned) unowned.emplace(block.address, block.form);
  const auto adopt = [&](const Region& expected, const Region& actual) {
    if (const auto made = unowned.extract(actual.address)) state_->adopt(expected, made.mapped());
  };
  Report report = compareGraphs(state_->plans, {clone, state_->clones}, {Survivors(allocations), state_->originals},
                                {tolerance, state_->arrayNames, adopt});
  state_->isAccountedFor = state_->isAccountedFor || report.ok();
  return report;
}

}  // namespace rhizome::runtime
