#include "runtime/mirror/upload.hpp"

#include "runtime/marshal/byte_storage.hpp"
#include "runtime/mirror/algorithm_ranges.hpp"
#include "runtime/mirror/following.hpp"
#include "runtime/mirror/freed_blocks.hpp"
#include "runtime/mirror/handover.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/ownerless.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

using Status = Resident::Status;

/// What a traversal of the host's graph found out of date in the mirror. It goes no further there, and is repeated.
class Arrears {
 public:
  explicit Arrears(MirrorState& state) : state_(state) {}

  /// These two return false for what has been attended to before.
  bool addObject(const Region& object) {
    if (looked_.contains({object.bytes(), object.plan}) || !needsLook(state_, object)) return false;
    objects_.push_back(object);
    return true;
  }
  /// The host has taken a block from the container at `slot`, or has put more in it.
  bool addOwner(Address slot) { return !vacated_.contains(slot) && (owners_.insert(slot), true); }

  [[nodiscard]] bool empty() const { return objects_.empty() && owners_.empty(); }

  void attend() {
    for (const Region& object : objects_) {
      looked_.insert({object.bytes(), object.plan});
      lookAt(state_, object);
    }
    // A look may have told the owners.
    if (!std::exchange(objects_, {}).empty()) return owners_.clear();
    std::set<Address> others;
    for (const Address slot : std::exchange(owners_, {})) {
      vacated_.insert(slot);
      if (!state_.residents.variables.holding(AddressRange::of(slot, 1)))
        others.insert(slot);
      else if (!vacateVariables(state_, {&slot, 1}) && state_.residents.holdsSlot(slot))
        throw Conflict(pathOfVariable(state_, slot));
    }
    std::vector<Region> links;
    for (const HeldLink& link : heldLinksAt(state_, others))
      if (!hasOtherBlocks(state_, link)) links.push_back(link.region);
    if (!links.empty()) Vacancy(state_, std::move(links)).apply();
  }

 private:
  MirrorState& state_;
  std::vector<Region> objects_;
  std::set<Address> owners_;
  std::set<std::pair<AddressRange, const Plan*>> looked_;
  std::set<Address> vacated_;
};

/// The host's graph as a launch may see it. Where the host has changed a held pointer without pushing it, the new
/// target is not followed.
class UnchangedGraph final : public HostMemory {
 public:
  UnchangedGraph(MirrorState& state, Packing& packing, Arrears& arrears)
      : HostMemory(state), residents_(state.residents), packing_(packing), arrears_(arrears) {}

  [[nodiscard]] bool hasPacked(const Region& holder) const override { return packing_.relyOnHeld(holder); }

  /// A container may be new to the device though the object that it lies in is not.
  [[nodiscard]] bool packs(const Region& holder) const override {
    const auto lacksIt = [&](const Resident* home) {
      return holder.ownership == Ownership::Inline && home->onHost().contains(holder.bytes()) &&
             residents_.unsent.contains(holder.bytes().movedBy(home->shift()));
    };
    return packing_.suits(holder) &&
           std::ranges::all_of(residents_.overlapping({holder.address, holder.limit()}), lacksIt);
  }

  [[nodiscard]] bool admit(Region& region) const override {
    if (region.ownership == Ownership::Inline || region.ownership == Ownership::Constant) return true;
    const bool isRoot = region.parent == format::none;
    if (isRoot && region.ownership != Ownership::Root && region.ownership != Ownership::Variable) return true;
    const bool isSlotHeld = !isRoot && residents_.holdsSlot(region.from);
    if (!residents_.variables.empty() && !region.isBlock() && (!isSlotHeld || homeOf(region)) && isBehind(region))
      return false;
    if (region.ownership == Ownership::Variable) return true;
    if (isSlotHeld) {
      // A pushed pointer may lead to an array of which only one element is held yet.
      return region.isIncludedByPointer || homeOf(region) != nullptr;
    }
    const ResidencyMap::List residents = residents_.overlapping({region.address, region.limit()});
    if (residents.size() == 1 && hasOutgrownItsOwner(region, *residents[0]) &&
        arrears_.addOwner(residents[0]->ownerSlot))
      return false;
    for (Resident* resident : residents) meet(region, *resident);
    return true;
  }

 private:
  [[nodiscard]] bool isBehind(const Region& region) const {
    if (!region.isPolymorphic() && residents_.variables.overlapping(region.bytes()).empty()) return false;
    return arrears_.addObject(region.isPolymorphic() ? completeObject(state_.plans(), *this, region) : region);
  }

  /// Whether the host has given a held block to another owner, or a view shows that its container has grown.
  [[nodiscard]] bool hasOutgrownItsOwner(const Region& region, const Resident& block) const {
    if (block.ownerSlot == 0) return false;
    const bool isOfVariable = residents_.variables.holding(AddressRange::of(block.ownerSlot, 1)) != nullptr;
    if (region.isBlock()) return block.ownerSlot != region.from && (block.isKnownAlive() || isOfVariable);
    return isOfVariable && isExactView(region) && region.end() > block.onHost().end - block.spareBytes;
  }

  static bool isExactView(const Region& region) {
    return region.ownership == Ownership::View && !region.isIncludedByPointer;
  }

  /// A region that is new to the mirror overlaps what it holds.
  void meet(const Region& region, Resident& resident) const {
    const bool isSameShared = region.ownership == Ownership::Shared && resident.ownership == Ownership::Shared;
    const bool isPart = resident.onHost().contains(region.bytes());
    // A block has one owner. So the earlier one has handed it on, or has freed it and the address is in use again.
    if (resident.isBlock() && !isSameShared && (region.isBlock() || !isPart))
      return residents_.setStatus(resident, Status::Orphan);
    if (state_.isFreed(resident) || (isSameShared && !region.isWeak && state_.deviceCounts(resident).strong == 0))
      throw CopyError(freedOnDevice);
    if (residents_.isAbandoned(resident)) throw CopyError(changedOnHost);
    if (resident.isLoose && (region.isBlock() || isExactView(region))) growLoose(state_, resident, region);
  }

  ResidencyMap& residents_;
  Packing& packing_;
  Arrears& arrears_;
};

/// The host's graph as a push sees it. An indexed pointer is followed only to what is held already, since only a launch
/// has the whole graph in which to look for its array.
class PushedGraph final : public HostMemory {
 public:
  PushedGraph(MirrorState& state, Packing& packing) : HostMemory(state), packing_(packing) {}

  [[nodiscard]] bool hasPacked(const Region& holder) const override {
    const PackedArray* const held = state_.residents.packedAtHost(holder.address);
    return held && held->rows.holder().plan->typeId == holder.plan->typeId && packs(holder);
  }

  /// An array whose rows are held one by one stays so.
  [[nodiscard]] bool packs(const Region& holder) const override {
    const auto isPacked = [&](const Resident* held) { return state_.residents.packedAtHost(held->host) != nullptr; };
    return packing_.suits(holder) &&
           (holder.ownership == Ownership::Inline ||
            std::ranges::all_of(state_.residents.overlapping({holder.address, holder.limit()}), isPacked));
  }

  [[nodiscard]] bool admit(Region& region) const override {
    const bool isInDoubt = region.ownership == Ownership::Pointee && (region.isIndexed || region.mayBeUninitialized);
    return region.ownership != Ownership::Interior && (!isInDoubt || homeOf(region));
  }

 private:
  Packing& packing_;
};

bool isGone(MirrorState& state, const Resident& resident) {
  const bool hasDied =
      resident.ownership == Ownership::Shared && !resident.hasExpired && state.deviceCounts(resident).strong == 0;
  return hasDied || state.isFreed(resident);
}

void refuseFreedParts(MirrorState& state, const Layout& layout) {
  for (const Segment& segment : layout.segments()) {
    const AddressRange host = segment.bytes();
    const Resident* const resident = state.residents.holding(host);
    if (!resident || isBlock(segment.ownership) || resident->onHost() == host || !isGone(state, *resident)) continue;
    Paths(state.plans(), Memory(), layout.regions())
        .refuseHolder(layout.regions()[segment.owner], CopyError(freedOnDevice));
  }
}

/// The held objects that a push overwrites in place, on the device.
std::vector<Region> overwritten(MirrorState& state, const Layout& layout) {
  std::vector<Region> regions;
  for (std::size_t index = 0; index < layout.regions().size(); ++index) {
    const Region& region = layout.regions()[index];
    const Segment& segment = layout.segments()[layout.segmentOf(index)];
    const bool isShared = region.ownership == Ownership::Shared;
    if (region.plan->isFlat() || (!isShared && (isBlock(segment.ownership) || !region.isBorrowed()))) continue;
    if (state.residents.holding(region.bytes())) regions.push_back(onDevice(state.residents, region));
  }
  return regions;
}

/// Throws `PackingRefused` if the mirror holds any of the rows already, other than in the arrays that are
/// `replaced`.
void requireNewRows(MirrorState& state, const PackedRows& rows,
                    std::span<const std::shared_ptr<PackedArray>> replaced = {}) {
  if (rows.hull().empty()) return;
  bool isHeld = std::ranges::any_of(state.residents.listOnHost({0, rows.hull().end}),
                                    [&](const Resident* resident) { return rows.meets(resident->onHost()); });
  for (const auto& array : state.residents.packed()) {
    if (!array->rows.hull().meets(rows.hull()) || std::ranges::count(replaced, array) != 0) continue;
    array->rows.forEachRow(allAddresses,
                           [&](const Row& row, Address /*device*/) { isHeld = isHeld || rows.meets(row.onHost()); });
  }
  if (isHeld) throw PackingRefused();
}

/// What a push does besides sending. Making one changes nothing.
class PushPlan {
 public:
  PushPlan(MirrorState& state, Packing& packing, std::span<const Region> entries)
      : graph(state.plans(), traverse(state.plans(), PushedGraph(state, packing), entries, Follow::KnownArrays),
              state.view.needsHeaders()),
        state_(state),
        residents_(state.residents) {
    refuseFreedParts(state, graph.layout);
    refuseHostObjectsInBytes(state, graph.layout);
    const std::vector<Region> owners = overwritten(state, graph.layout);
    old_ = OwnedBlocks(state, packing, owners);
    if (mayHaveLostBlocks(owners)) addReplacedOnBothSides();
    keepPackedArrays(packing);
    keepBlocks();
  }

  /// Drops what the overwritten objects own on the device, but for what the host still has.
  void clearTheWay() {
    // The shares that are pushed replace those that are overwritten.
    for (const auto& [address, pushed] : countShares(graph.shares)) {
      Resident* const block = residents_.atHost(address);
      if (!block || block->ownership != Ownership::Shared || old_.residents.contains(block)) continue;
      const Counts replaced = std::exchange(old_.shares[block->device], {});
      const Counts now = state_.deviceCounts(*block);
      if (now == block->counted) continue;
      state_.setDeviceCounts(*block, now + pushed - replaced);
      block->counted = hostCounts(*block);
    }
    release(state_, old_);
    for (Resident* resident : foreign_.list()) residents_.setStatus(*resident, Status::Orphan);
  }

  /// The host's containers that, on the device, still own blocks of the pushed objects.
  [[nodiscard]] std::vector<Address> formerOwners() const {
    std::vector<Address> slots;
    for (const Resident* block : foreign_.list())
      if (graph.layout.find(block->host) != format::none) slots.push_back(block->ownerSlot);
    return slots;
  }

  PlacedGraph graph;

 private:
  /// Whether a kernel may have taken a block from the overwritten objects, or from what they own.
  [[nodiscard]] bool mayHaveLostBlocks(std::span<const Region> owners) const {
    const AddressRanges& written = residents_.written;
    return std::ranges::any_of(owners, [&](const Region& owner) { return written.meets(owner.bytes()); }) ||
           std::ranges::any_of(old_.residents.list(), [&](const Resident* block) {
             return !block->isPlain && written.meets(block->onDevice());
           });
  }

  /// Finds the blocks that the pushed objects no longer own on either side. A kernel has freed each, or has handed it
  /// to another owner. The host may use its address again, so it must not stay held there.
  void addReplacedOnBothSides() {
    std::vector<Resident*> owned = residents_.listOnHost();
    std::erase_if(owned, [](const Resident* resident) { return !resident->isBlock() || resident->ownerSlot == 0; });
    std::ranges::sort(owned, {}, &Resident::ownerSlot);
    std::vector<AddressRange> owners;
    for (const Segment& segment : graph.layout.segments()) owners.push_back(segment.bytes());
    ResidentSet dropped;
    while (!owners.empty()) {
      const AddressRange slots = owners.back();
      owners.pop_back();
      auto next = std::ranges::lower_bound(owned, slots.start, {}, &Resident::ownerSlot);
      for (; next != owned.end() && (*next)->ownerSlot < slots.end; ++next) {
        Resident* const block = *next;
        if (state_.isFreed(*block)) old_.residents.insert(block);
        if (graph.layout.find(block->host) != format::none || !dropped.insert(block)) continue;
        if (!old_.residents.contains(block)) foreign_.insert(block);
        owners.push_back(block->onHost());
      }
    }
  }

  /// An array with the same rows as before stays where it is. Any other is packed afresh.
  void keepPackedArrays(Packing& packing) {
    std::vector<const PackedRows*> changed;
    for (const PackedRows& rows : graph.packed) {
      const Region& array = rows.holder();
      const Resident* const home =
          residents_.holding(graph.layout.segments()[graph.layout.find(array.address)].bytes());
      const PackedArray* const held = residents_.packedAtHost(array.address);
      const auto isHeld = [&](const auto& other) { return other.get() == held; };
      const bool isSame = held && home && held->hashOfShape == rows.hashOfShape() &&
                          packing.relyOnIntact(onDevice(residents_, array)) &&
                          (!array.isBlock() || (home->onHost() == AddressRange{array.address, array.limit()} &&
                                                std::ranges::any_of(old_.packed, isHeld)));
      if (isSame)
        std::erase_if(old_.packed, isHeld);
      else
        changed.push_back(&rows);
    }
    if (changed.empty()) return;
    for (const PackedRows* rows : changed) {
      requireNewRows(state_, *rows, old_.packed);
      packing.accept(*rows);
      for (const auto& array : residents_.packed())
        if (array->rows.holder().bytes().meets(rows->holder().bytes()) && std::ranges::count(old_.packed, array) == 0)
          throw PackingRefused();
      if (!rows->isOfArray()) continue;
      for (const Resident* resident : residents_.overlapping({rows->holder().address, rows->holder().limit()})) {
        const auto isItsArray = [&](const auto& array) { return array->rows.holder().address == resident->host; };
        if (std::ranges::none_of(old_.packed, isItsArray)) throw PackingRefused();
      }
    }
    // A row that the host still has must keep its place if a kernel has taken its address.
    for (const auto& array : old_.packed)
      if (hasBorrowedRows(state_, *array)) throw PackingRefused();
  }

  void keepBlocks() {
    for (const Segment& segment : graph.layout.segments()) {
      const AddressRange host = segment.bytes();
      for (Resident* resident : residents_.overlapping(host)) {
        const bool isSame = isBlock(segment.ownership) && resident->ownership == segment.ownership &&
                            (resident->onHost() == host ||
                             (segment.ownership != Ownership::Storage && resident->onHost().contains(host)));
        if (isGone(state_, *resident))
          old_.residents.insert(resident);
        else if (isSame && old_.residents.erase(resident))
          continue;
        else if (resident->isBlock() && (isBlock(segment.ownership) || !resident->onHost().contains(host)) &&
                 !old_.residents.contains(resident))
          foreign_.insert(resident);
      }
    }
  }

  MirrorState& state_;
  ResidencyMap& residents_;
  OwnedBlocks old_;
  ResidentSet foreign_;  ///< Blocks that the pushed objects own or owned on the host, and others own on the device.
};

void noteSpareElements(const PlacedGraph& graph) {
  std::set<Resident*> homes;
  for (const SpareElements& spare : graph.spareElements) {
    Resident* const home = *homes.insert(graph.homes[graph.layout.find(spare.address)]).first;
    home->spareElements.push_back(spare);
  }
  for (Resident* home : homes) {
    std::ranges::sort(home->spareElements);
    home->spareElements.erase(std::ranges::unique(home->spareElements).begin(), home->spareElements.end());
  }
}

/// A variable's type does not show the pointers in its arrays of bytes, so its two sides cannot be compared.
void stopFollowingStorage(MirrorState& state, const Layout& layout) {
  Variables& variables = state.residents.variables;
  for (const Region& region : layout.regions()) {
    if (!region.isIncludedByPointer || region.plan->isFlat()) continue;
    for (const Variable* variable : variables.overlapping(region.bytes())) {
      if (!linksOf(variable->region(state.plans()), region.bytes()).empty()) continue;
      variables.remove(variable->bytes);
      ++state.residents.generation;
    }
  }
}

/// A cached launch may lack what the code of a new target uses.
void noteTargets(MirrorState& state, const GraphLayout& graph) {
  if (!state.plans().program()->targetUses.empty() && state.view.addTargets(graph.markedTargets()))
    ++state.residents.generation;
}

}  // namespace

PlacedGraph admit(MirrorState& state, std::span<const Region> roots, bool isAlgorithm,
                  const std::function<std::optional<std::span<const Region>>()>& widen) {
  std::optional<PlacedGraph> graph;
  Arrears arrears(state);
  const auto examine = [&](Packing& packing) {
    try {
      Traversal found = traverse(state.plans(), UnchangedGraph(state, packing, arrears), roots);
      if (!arrears.empty()) return;
      graph.emplace(state.plans(), std::move(found), state.view.needsHeaders(),
                    std::bind_front(&Packing::relyOnHeld, &packing));
    } catch (const GraphError&) {
      if (arrears.empty()) throw;
      return;
    }
    for (const PackedRows& rows : graph->packed) {
      requireNewRows(state, rows);
      packing.accept(rows);
    }
  };
  const auto hasOtherRoots = [&] {
    noteTargets(state, *graph);
    const std::optional<std::span<const Region>> wider = widen ? widen() : std::nullopt;
    roots = wider.value_or(roots);
    return wider.has_value();
  };
  withPacking(state, examine);
  for (; !arrears.empty() || dropRefilled(state, graph->layout) || hasOtherRoots(); withPacking(state, examine))
    arrears.attend();
  if (isAlgorithm) refuseOutdatedViews(state, graph->layout);
  if (!state.staleArrays.empty())
    for (const Segment& segment : graph->layout.segments()) refuseStaleArrays(state, segment.bytes());
  const std::vector<std::uint32_t> adopted = prepareAdoption(state, graph->layout);
  place(state, *graph);
  // Their containers will describe the elements.
  for (const std::uint32_t index : adopted) state.residents.removeRoots(graph->homes[index]->onDevice());
  noteSpareElements(*graph);
  stopFollowingStorage(state, graph->layout);
  if (send(state, *graph, Send::WhatIsMissing)) ++state.residents.generation;
  return *std::move(graph);
}

void push(MirrorState& state, std::span<const Region> entries) {
  std::optional<PushPlan> plan;
  const auto examine = [&](Packing& packing) { plan.emplace(state, packing, entries); };
  withPacking(state, examine);
  if (vacateVariables(state, plan->formerOwners())) withPacking(state, examine);
  noteTargets(state, plan->graph);
  plan->clearTheWay();
  place(state, plan->graph);
  if (send(state, plan->graph, Send::Everything)) ++state.residents.generation;
}

void refuseHostObjectsInBytes(MirrorState& state, const Layout& layout, std::span<Resident* const> homes) {
  runtime::refuseHostObjectsInBytes(state.plans(), layout, [&](std::uint32_t index) {
    const Segment& segment = layout.segments()[index];
    const Resident* const home =
        homes.empty() ? state.residents.holding(AddressRange::of(segment.address, segment.size)) : homes[index];
    return !home || state.residents.storage.meets(home->onDevice());
  });
}

}  // namespace rhizome::runtime::mirror
