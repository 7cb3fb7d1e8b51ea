#include "runtime/mirror/eviction.hpp"

#include <utility>

#include "runtime/mirror/following.hpp"
#include "runtime/mirror/headers.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/resident_roots.hpp"
#include "runtime/mirror/values.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime::mirror {
namespace {

using Status = Resident::Status;

class OwnedGraph final : public MirrorView {
 public:
  OwnedGraph(MirrorState& state, const OwnedBlocks::Stays& stays)
      : MirrorView(state), residents_(state.residents), stays_(stays) {}

  [[nodiscard]] bool admit(Region& region) const override {
    return (region.parent == format::none || (region.ownership != Ownership::Shared && !isStaying(region))) &&
           MirrorView::admit(region);
  }

  [[nodiscard]] bool isStaying(const Region& target) const {
    if (!stays_ || target.isBorrowed() || target.ownership == Ownership::Shared) return false;
    const Resident* const block = residents_.atDevice(target.address);
    const Resident* const holder = residents_.atDevice(target.from);
    return block && holder && block != holder && !residents_.unsent.contains(target.from) &&
           stays_(*block, target.from - holder->shift());
  }

 private:
  ResidencyMap& residents_;
  const OwnedBlocks::Stays& stays_;
};

struct DevicePointer {
  Address word;
  Address slot;  ///< The start of the pointer or container that the word belongs to.
  Address value;
  Address anchor;
};

/// A `string_view` has its length before its pointer.
bool isSecondWordOfSlot(const Plan& plan, std::uint64_t offset) {
  return std::ranges::count(plan.slots, offset - sizeof(Address), &Slot::offset) != 0 &&
         std::ranges::count(plan.slots, offset, &Slot::offset) == 0;
}

/// Every pointer on the device that leads into `targets`, but for those of packed arrays. Objects within `dropped` are
/// not searched.
std::vector<DevicePointer> pointersInto(MirrorState& state, const AddressRanges& targets,
                                        const AddressRanges& dropped = {}) {
  std::vector<DevicePointer> pointers;
  withPacking(state, [&](Packing& packing) {
    pointers.clear();
    std::vector<Region> roots = state.residents.roots(state.plans());
    std::erase_if(roots, [&](const Region& root) { return dropped.contains(root.address); });
    MirrorView device(state);
    const Regions regions = device.traverse(roots, std::bind_front(&Packing::relyOnIntact, &packing)).regions;
    const AddressRanges holders = holdersAmong(regions);
    for (const Region& region : regions) {
      if (region.plan->words.empty() || region.isPacked) continue;
      forEachWord(region, device.at(region.address, region.size()),
                  [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                    const Address word = region.address + offset;
                    if (kind != Word::Kind::Object || !targets.contains(anchor) || holders.contains(word)) return;
                    const bool isSecond = isSecondWordOfSlot(*region.plan, offset % region.plan->size) &&
                                          !state.residents.unsent.contains(word);
                    pointers.push_back({word, isSecond ? word - sizeof(Address) : word, value, anchor});
                  });
    }
  });
  return pointers;
}

/// With the address just past it, unless another resident starts there.
void addTarget(MirrorState& state, AddressRange bytes, AddressRanges& targets) {
  const Resident* const next = state.residents.atDevice(bytes.end);
  targets.add({bytes.start, next && next->device == bytes.end ? bytes.end : bytes.end + 1});
}

/// The last owner is the host's to drop, since only it knows of those outside the mirror.
void withdrawShares(MirrorState& state, const ShareCounts& shares) {
  for (const auto& [address, count] : shares) {
    Resident* const block = state.residents.atDevice(address);
    if (!block || !block->isHeld() || state.isFreed(*block)) continue;
    const Counts now = state.deviceCounts(*block);
    const Counts less{std::clamp(now.strong - 1, 0, count.strong), std::clamp(now.weak - 1, 0, count.weak)};
    state.setDeviceCounts(*block, now - less);
    block->counted = block->counted - less;
  }
}

/// The host has destroyed a shared object, but a kernel has given it another owner.
void orphanShared(MirrorState& state, Resident& block, const OwnedBlocks& owned) {
  const Counts now = state.deviceCounts(block);
  state.setDeviceCounts(block, {now.strong - block.counted.strong, now.weak});
  for (Resident* resident : owned.residents.list()) state.residents.setStatus(*resident, Status::Orphan);
}

}  // namespace

OwnedBlocks::OwnedBlocks(MirrorState& state, Packing& packing, std::span<const Region> roots, const Stays& stays) {
  OwnedGraph device(state, stays);
  // Packed rows go together with their holder, so none of them may have a reason to stay.
  const auto goWithHolder = [&](const Region& holder) {
    const PackedArray* const array = state.residents.packedAtDevice(holder.address);
    return array && (!array->isWatched() || (!stays && !array->rows.facts().hasUnownedRows)) &&
           packing.relyOnIntact(holder);
  };
  const Traversal found = device.traverse(roots, goWithHolder, Follow::Owners);
  for (const Region& region : found.regions) {
    PackedArray* const array = region.isPacked ? state.residents.packedAtDevice(region.address) : nullptr;
    if (array && std::ranges::count(packed, array, &std::shared_ptr<PackedArray>::get) == 0)
      packed.push_back(array->shared_from_this());
    if (stays && !region.isPacked)
      std::ranges::copy_if(targetsOf(device, region), std::back_inserter(staying),
                           std::bind_front(&OwnedGraph::isStaying, &device));
    if (!region.isBlock()) continue;
    if (Resident* const resident = state.residents.atDevice(region.address))
      residents.insert(resident);
    else if (const KernelBlock* block = device.kernelBlockAt(region.address))
      kernelBlocks.push_back(AddressRange::of(block->address, block->size));
  }
  shares = countShares(found.shares);
}

bool hasBorrowedRows(MirrorState& state, const PackedArray& array) {
  AddressRanges rows;
  rows.add(array.allocation);
  return !rows.empty() && !pointersInto(state, rows).empty();
}

std::vector<AddressRange> release(MirrorState& state, const OwnedBlocks& owned) {
  withdrawShares(state, owned.shares);
  const std::vector<Resident*> residents = owned.residents.list();
  if (residents.empty() && owned.kernelBlocks.empty() && owned.packed.empty()) return {};
  AddressRanges targets;
  for (const Resident* resident : residents) addTarget(state, resident->onDevice(), targets);
  for (const AddressRange& block : owned.kernelBlocks) addTarget(state, block, targets);
  for (const auto& array : owned.packed) targets.add(array->allocation);
  // Rows that outlive their holder may point to it.
  for (const auto& array : std::vector(state.residents.packed()))
    if (targets.meets(array->holder()) && std::ranges::count(owned.packed, array) == 0) state.residents.unpack(*array);

  std::vector<AddressRange> unsent;
  for (const DevicePointer& pointer : pointersInto(state, targets, targets)) {
    if (targets.contains(pointer.word)) continue;
    const Resident* const source = state.residents.atDevice(pointer.word);
    const Resident* const target = state.residents.atDevice(pointer.anchor);
    const Symbols& symbols = state.view.module().symbols();
    const Address host = target ? pointer.value - target->shift() : pointer.value;
    const bool isHeld = source && source->isHeld();
    state.buffer.write(pointer.word, isHeld ? symbols.toDevice(Word::Kind::Object, host) : Address{0});
    if (isHeld)
      state.residents.leaveToHost(unsent.emplace_back(AddressRange{pointer.slot, pointer.word + sizeof(Address)}));
  }
  for (const auto& array : owned.packed) {
    // Zeros reach nothing.
    if (!array->isUnpacked && !array->rows.isOfArray())
      std::memset(state.buffer.edit(array->holder()), 0, array->holder().size());
    state.discardRows(*array);
  }
  for (Resident* resident : residents) state.discard(*resident);
  freeUnusedDenseRows(state);
  for (const AddressRange& block : owned.kernelBlocks) state.setState(block.start, format::BlockHeader::State::Freed);
  ++state.residents.generation;
  return unsent;
}

void relocate(MirrorState& state, std::span<const Move> moves) {
  if (moves.empty()) return;
  AddressRanges targets;
  std::map<const Resident*, std::uint64_t> distances;
  for (const auto& [resident, distance] : moves) {
    state.residents.unpackIn(resident->onDevice());
    addTarget(state, resident->onDevice(), targets);
    distances[resident] = distance;
  }
  for (const DevicePointer& pointer : pointersInto(state, targets))
    state.buffer.write(pointer.word, pointer.value + distances.at(state.residents.atDevice(pointer.anchor)));
  for (const auto& [resident, distance] : moves) {
    if (const AddressRange from = resident->onDevice(); from.size() >= largeBytes)
      state.buffer.copy(from, from.start + distance);
    else if (const std::byte* const bytes = state.buffer.read(from); !from.empty())
      std::memcpy(state.buffer.edit(from.movedBy(distance)), bytes, from.size());
    const Resident old = *resident;
    state.residents.merge(*resident, distance);
    state.vacate(old);
  }
}

void sweepExpired(MirrorState& state) {
  OwnedBlocks dead;
  for (Resident* block : state.residents.controlBlocks()) {
    if (hostCounts(*block).strong != 0 || block->hasExpired) continue;
    Packing apart(state, Rows::Apart);
    OwnedBlocks owned(state, apart, state.residents.roots(state.plans(), AddressRange::of(block->device, 1)));
    owned.residents.insert(block);
    if (state.deviceCounts(*block).strong > std::max(block->counted.strong, 1)) {
      orphanShared(state, *block, owned);
      continue;
    }
    for (Resident* resident : owned.residents.list()) dead.residents.insert(resident);
    std::ranges::copy(owned.kernelBlocks, std::back_inserter(dead.kernelBlocks));
    withdrawShares(state, owned.shares);
  }
  state.noteLostTargets(release(state, dead));
}

void forget(MirrorState& state, const Region& object) {
  ResidencyMap& residents = state.residents;
  ResidentRoots held;
  OwnedBlocks owned;
  const auto examine = [&](Packing& packing) {
    held = residentRootsOf(state, packing, object);
    for (Region& root : held.regions) root = onDevice(residents, root);
    owned = OwnedBlocks(state, packing, held.regions);
    // What follows looks these up, and must not find that it has to unpack.
    for (const AddressRange& memory : held.memory.inside(allAddresses)) std::ignore = residents.overlapping(memory);
  };
  withPacking(state, examine);
  std::vector<Address> formerOwners;
  for (const AddressRange& memory : held.memory.inside(allAddresses))
    for (const Resident* resident : residents.overlapping(memory))
      if (resident->ownerSlot != 0 && !held.memory.contains(resident->ownerSlot))
        formerOwners.push_back(resident->ownerSlot);
  if (vacateVariables(state, formerOwners)) withPacking(state, examine);

  std::vector<AddressRange> parts;
  std::vector<Resident*> moved;
  for (const auto& [start, end] : held.memory.inside(allAddresses)) {
    for (Resident* resident : residents.overlapping({start, end})) {
      if (owned.residents.contains(resident) || resident->ownership == Ownership::Constant) continue;
      const AddressRange part = resident->onHost().within({start, end}).movedBy(resident->shift());
      const bool isNamed = object.bytes().contains(resident->onHost());
      if (part == resident->onDevice() && resident->isBlock() && !isNamed && !state.isFreed(*resident)) {
        moved.push_back(resident);  // A kernel has handed it to another owner.
        continue;
      }
      residents.leaveToHost(part);
      if (residents.hostOnly.contains(resident->onDevice()))
        owned.residents.insert(resident);
      else
        parts.push_back(part);
    }
  }
  for (const AddressRange& part : parts) {
    residents.removeRoots(part);
    residents.vacated.remove(part);
    const AddressRange host = part.movedBy(-residents.atDevice(part.start)->shift());
    for (const Variable* variable : residents.variables.overlapping(host))
      if (host.contains(variable->bytes)) residents.variables.remove(variable->bytes);
  }
  release(state, owned);
  for (Resident* resident : moved) residents.setStatus(*resident, Status::Orphan);
  for (const AddressRange& part : parts) {
    const Resident* const resident = residents.atDevice(part.start);
    residents.unpackIn(part);
    if (resident && !resident->isPlain) state.buffer.zero(part);  // Zeros reach nothing.
    ++residents.generation;
  }
}

}  // namespace rhizome::runtime::mirror
