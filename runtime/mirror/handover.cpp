#include "runtime/mirror/handover.hpp"

#include "runtime/mirror/following.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// The user's objects in what a container reaches: a node without its links.
std::optional<Region> objectsIn(const Region& target) {
  if (target.isBookkeeping) return std::nullopt;
  if (target.plan->typeId != format::none || target.plan->parts.empty()) return target;
  const Subobject& value = target.plan->parts.front();
  return Region{.address = target.address + value.offset, .plan = value.plan};
}

void removeRootsOfType(ResidencyMap& residents, const Resident& block, const Plan& element) {
  residents.removeRoots(block.onDevice(), [&](AddressRange /*root*/, format::TypeId type) {
    return type != format::none && type != element.typeId;
  });
}

/// `targets` are the block and the elements in it. Returns false, and does nothing, if it is only bookkeeping.
bool loosen(ResidencyMap& residents, Resident& block, std::span<const Region> targets) {
  std::vector<Region> objects;
  for (const Region& target : targets)
    if (const std::optional<Region> inside = objectsIn(target)) objects.push_back(*inside);
  const bool isStorage = block.ownership == Ownership::Storage;
  if (isStorage && objects.empty()) return false;

  AddressRanges kept;
  if (isStorage) removeRootsOfType(residents, block, *objects.front().plan);
  for (const Region& inside : objects) {
    kept.add({inside.address, inside.limit()});
    if (isStorage || inside.ownership == Ownership::Inline) residents.addRoot(inside);
  }
  if (isStorage)
    for (const AddressRange& part : kept.gaps(block.onDevice())) residents.leaveToHost(part);
  residents.setOwnership(block, isStorage ? Ownership::View : Ownership::Pointee);
  block.isLoose = true;
  block.isArrayOfOwner = false;
  block.formerSlot = std::exchange(block.ownerSlot, 0);
  return true;
}

/// The one block of a container, or nothing if it is empty.
struct SoleBlock {
  std::optional<Region> region;
  Resident* resident = nullptr;
  bool isFit = true;  ///< It is held, and neither side has freed it.
};

SoleBlock soleBlockOf(MirrorState& state, const std::vector<Region>& targets, bool isOnDevice) {
  if (targets.empty()) return {};
  const Region& region = targets.front();
  Resident* const block =
      isOnDevice ? state.residents.atDevice(region.address) : state.residents.atHost(region.address);
  return {region, block,
          targets.size() == 1 && region.isBlock() && block && block->isHeld() && block->isKnownAlive() &&
              !state.isFreed(*block)};
}

/// Whether the device has the very elements that the host's container has.
bool isReady(ResidencyMap& residents, const Resident& block, const Region& onHost) {
  if (block.isPlain && residents.unsent.meets(block.onDevice())) return false;
  return onHost.ownership == Ownership::Owned ||
         (block.onHost() == AddressRange{onHost.address, onHost.limit()} && block.spareBytes == onHost.spare);
}

/// Empties the variable that had a block, on the device and as it was seen. The next look at it then finds a change.
bool takeFromVariable(MirrorState& state, const Resident& block) {
  const std::optional<Value> link = unchangedLinkAt(state, block.ownerSlot);
  if (!link || !link->plan->rule->rowForm().element) return false;
  const AddressRange device = link->bytes.movedBy(state.residents.holding(link->bytes)->shift());
  std::memset(state.buffer.edit(device), 0, device.size());
  std::byte* const seen = state.residents.variables.holding(link->bytes)->seenAt(link->bytes.start);
  std::memset(seen, 0, device.size());
  if (state.record) state.record->note(link->bytes, seen);
  state.residents.reseated.add(device);
  return true;
}

}  // namespace

Vacancy::Vacancy(MirrorState& state, std::vector<Region> links, std::span<const Region> dead, const IsAlive& isAlive)
    : Vacancy(
          [&](const Resident& block, Address owner) {
            return block.isHeld() && block.ownerSlot == owner && !state.isFreed(block) &&
                   (block.isFreedOnHost ? block.isKnownAlive() : isAlive && isAlive(block));
          },
          state, std::move(links), dead) {}

Vacancy Vacancy::withoutKeeping(MirrorState& state, std::vector<Region> links, std::span<const Region> dead) {
  return {nullptr, state, std::move(links), dead};
}

Vacancy::Vacancy(const OwnedBlocks::Stays& stays, MirrorState& state, std::vector<Region> links,
                 std::span<const Region> dead)
    : state_(state), links_(std::move(links)) {
  std::vector<Region> roots = links_;
  std::ranges::copy(dead, std::back_inserter(roots));
  withPacking(state, [&](Packing& packing) { dropped = OwnedBlocks(state, packing, roots, stays); });
}

bool Vacancy::losesResults() const {
  const AddressRanges& written = state_.residents.written;
  return std::ranges::any_of(
             dropped.residents.list(),
             [&](const Resident* block) { return block->isHeld() && written.meets(block->onDevice()); }) ||
         std::ranges::any_of(dropped.packed, [&](const auto& array) { return written.meets(array->allocation); });
}

std::vector<AddressRange> Vacancy::apply() {
  ResidencyMap& residents = state_.residents;
  std::ranges::sort(dropped.staying, {}, &Region::address);
  for (std::span<const Region> rest = dropped.staying; !rest.empty();) {
    Resident* const block = residents.atDevice(rest.front().address);
    const auto end =
        std::ranges::find_if(rest, [&](const Region& next) { return next.address >= block->onDevice().end; });
    if (!loosen(residents, *block, {rest.begin(), end})) dropped.residents.insert(block);
    rest = {end, rest.end()};
  }
  for (const Region& link : links_) {
    residents.unpackIn(link.bytes());
    std::memset(state_.buffer.edit(link.bytes()), 0, link.size());
    residents.leaveToHost(link.bytes());
    residents.vacated.add(link.bytes());
    residents.written.remove(link.bytes());
  }
  std::vector<AddressRange> unsent = release(state_, dropped);
  std::ranges::transform(links_, std::back_inserter(unsent), &Region::bytes);
  ++residents.generation;
  return unsent;
}

std::vector<HeldLink> heldLinksAt(MirrorState& state, const std::set<Address>& slots, std::vector<std::string>* paths) {
  ResidencyMap& residents = state.residents;
  std::vector<HeldLink> links;
  if (slots.empty()) return links;
  withPacking(state, [&](Packing& packing) {
    links.clear();
    if (paths) paths->clear();
    MirrorView device(state);
    const Regions regions =
        device.traverse(residents.roots(state.plans()), std::bind_front(&Packing::relyOnIntact, &packing)).regions;
    AddressRanges found;
    for (std::uint32_t index = 0; index < regions.size(); ++index) {
      const Region& region = regions[index];
      const Resident* const home = region.plan->isFlat() ? nullptr : residents.atDevice(region.address);
      if (!home || !home->isHeld() || region.ownership == Ownership::Shared || state.isFreed(*home)) continue;
      const AddressRange host = region.bytes().movedBy(-home->shift());
      for (auto slot = slots.lower_bound(host.start); slot != slots.end() && *slot < host.end; ++slot) {
        const AddressRange byte = AddressRange::of(*slot + home->shift(), 1);
        if (found.contains(byte) || residents.unsent.contains(byte)) continue;
        for (const Value& link : linksOf(region, byte)) {
          found.add(link.bytes);
          links.push_back({link.region(), link.bytes.start - home->shift()});
          if (!paths) continue;
          paths->push_back(residents.variables.holding(AddressRange::of(*slot, 1))
                               ? pathOfVariable(state, *slot)
                               : Paths(state.plans(), device, regions).to(index, link.bytes.start).text());
        }
      }
    }
  });
  return links;
}

bool hasOtherBlocks(MirrorState& state, const HeldLink& link) {
  std::map<Address, std::uint64_t> ranks;  // By slot.
  const bool keepsOrder = !link.region.plan->rule || !link.region.plan->rule->keyOrder();
  return std::ranges::any_of(targetsOf(MirrorView(state), link.region), [&](const Region& target) {
    if (!target.isBlock() || target.ownership == Ownership::Shared) return false;
    const Resident* const block = state.residents.atDevice(target.address);
    return !block || !block->isHeld() || block->ownerSlot != target.from - link.region.address + link.host ||
           (block->isArrayOfOwner && block->rank != 0 && block->spareBytes != target.spare) ||
           (keepsOrder && std::exchange(ranks[target.from], block->rank) > block->rank);
  });
}

bool reseat(MirrorState& state, const Value& link) {
  ResidencyMap& residents = state.residents;
  const Plan& plan = *link.plan;
  const std::uint64_t shift = residents.holding(link.bytes)->shift();
  const AddressRange device = link.bytes.movedBy(shift);
  if (!plan.rule || !plan.rule->rowForm().element || plan.rule->shape() == Rule::Shape::Bits ||
      plan.words.size() != plan.rule->rowForm().wordCount || residents.unsent.meets(device))
    return false;
  residents.unpackIn(device);
  const SoleBlock before = soleBlockOf(state, targetsOf(MirrorView(state), link.region(shift)), true);
  const SoleBlock now = soleBlockOf(state, targetsOf(Memory(), link.region()), false);
  if (!before.isFit || !now.isFit || before.resident == now.resident) return false;
  if (before.resident && before.resident->ownerSlot != link.bytes.start) return false;
  if (!now.resident && !isZero(link.bytes.start, link.bytes.size())) return false;
  if (now.resident && (!isReady(residents, *now.resident, *now.region) ||
                       !(now.resident->isLoose || takeFromVariable(state, *now.resident))))
    return false;

  if (before.resident) loosen(residents, *before.resident, {&*before.region, 1});
  std::byte* const bytes = state.buffer.edit(device);
  std::memcpy(bytes, hostBytes(link.bytes.start), device.size());
  residents.variables.refresh(link.bytes);
  residents.reseated.add(device);
  if (!now.resident) return true;
  for (const Word& word : plan.words) store(bytes + word.offset, load(bytes + word.offset) + now.resident->shift());
  if (now.region->ownership == Ownership::Storage) removeRootsOfType(residents, *now.resident, *now.region->plan);
  noteOwner(residents, *now.resident, *now.region, link.bytes.start);
  return true;
}

}  // namespace rhizome::runtime::mirror
