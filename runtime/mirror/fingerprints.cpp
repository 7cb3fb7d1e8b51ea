#include "runtime/mirror/fingerprints.hpp"

#include <ranges>

#include "runtime/mirror/values.hpp"

namespace rhizome::runtime::mirror {
namespace {

std::size_t fingerprintOnHost(const Resident& array) {
  return fingerprintOf(hostBytes(array.host), std::min(array.size - array.spareBytes, largestVariable));
}

AddressRange sampledPartOf(const Resident& block) {
  return AddressRange::of(block.host, std::min(block.size, largestVariable));
}

/// Of the strings and rows that start in `part` of a block.
bool hasRefilledRows(ResidencyMap& residents, const Resident& block, AddressRange part) {
  if (block.isPlain || residents.packedAtHost(block.host)) return false;
  for (Address slot = alignUp(part.start, sizeof(Address)); slot + sizeof(Address) <= part.end;
       slot += sizeof(Address)) {
    const Resident* const row = residents.atHost(load(block.sample.get() + (slot - block.host)));
    if (row && row->ownerSlot == slot && row->fingerprint != 0 && row->isKnownAlive() &&
        row->fingerprint != fingerprintOnHost(*row))
      return true;
  }
  return false;
}

/// Compares what a move keeps of the objects at two addresses. `old` has the bytes that were at the first.
bool isAlike(const Plan& plan, const std::byte* old, Address from, Address to) {
  const auto isSame = [&](std::uint64_t offset, std::uint64_t size) {
    return std::memcmp(old + offset, hostBytes(to + offset), size) == 0;
  };
  for (const auto& [offset, size] : plan.selectors)
    if (!isSame(offset, size)) return false;
  // A class of the user's may have been copied instead, which gives it other blocks.
  if (!plan.rule || !plan.rule->rowForm().element) return true;
  const std::vector<Region> targets = targetsOf(Memory(), *plan.rule, to);
  if (!targets.empty() && targets[0].ownership == Ownership::Inline)
    return isSame(targets[0].address - to, targets[0].size());
  const std::uint64_t word = plan.words.front().offset;
  return isSame(word, sizeof(Address)) || load(old + word) - from < plan.size;
}

}  // namespace

std::size_t fingerprintOf(const std::byte* bytes, std::uint64_t size) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes), size}) | 1U;
}

void takeFingerprint(ResidencyMap& residents, Resident& block, const Region& elements) {
  block.fingerprint = 0;
  if (elements.ownership != Ownership::Storage) return;
  const bool isOfVariable = residents.variables.holding(AddressRange::of(block.ownerSlot, 1)) != nullptr;
  if (block.isArrayOfOwner && !elements.isBookkeeping && elements.plan->typeId != format::none &&
      elements.plan->isPlain()) {
    // Rows come in millions, and are seldom variables.
    const Resident* const holder = residents.atHost(block.ownerSlot);
    const bool isSampled = holder && holder->sample && block.ownerSlot < sampledPartOf(*holder).end;
    if (isOfVariable || isSampled || (holder && !holder->isBlock())) block.fingerprint = fingerprintOnHost(block);
  } else if (isOfVariable && !block.sample) {
    const std::uint64_t size = sampledPartOf(block).size();
    block.sample = std::make_shared_for_overwrite<std::byte[]>(size);
    std::memcpy(block.sample.get(), hostBytes(block.host), size);
  }
}

void takeFingerprints(ResidencyMap& residents, const Region& variable) {
  const auto take = [&](const Region& target) {
    Resident* const block = target.isBlock() ? residents.atHost(target.address) : nullptr;
    if (block && block->ownerSlot == target.from && block->fingerprint == 0) takeFingerprint(residents, *block, target);
  };
  const std::uint64_t shift = residents.holding(variable.bytes())->shift();
  for (PackedArray* array : residents.packedIn(variable.bytes().movedBy(shift))) array->noteSeen();
  std::vector<Region> targets;
  for (const Value& link : linksOf(variable))
    if (residents.packedIn(link.bytes.movedBy(shift)).empty())
      std::ranges::copy(targetsOf(Memory(), link.region()), std::back_inserter(targets));
  for (Region& target : targets) {
    take(target);
    if (target.isBorrowed() || target.isBookkeeping || target.plan->isFlat() || residents.packedAtHost(target.address))
      continue;
    const Resident* const block = residents.atHost(target.address);
    if (!block || !block->sample) continue;
    target.count = std::min(target.count, largestVariable / target.plan->size);
    for (const Value& link : linksOf(target))
      if (link.plan->rule && link.plan->rule->rowForm().element && link.plan->rule->rowForm().element->isPlain())
        std::ranges::for_each(targetsOf(Memory(), *link.plan->rule, link.bytes.start), take);
  }
}

void refreshFingerprint(Resident& block, AddressRange host) {
  if (block.fingerprint != 0) block.fingerprint = block.isKnownAlive() ? fingerprintOnHost(block) : 0;
  const AddressRange part = sampledPartOf(block).within(host);
  if (block.sample && !part.empty())
    std::memcpy(block.sample.get() + (part.start - block.host), hostBytes(part.start), part.size());
}

bool hasHostRefilled(ResidencyMap& residents, const Resident& block, AddressRange host) {
  if (block.fingerprint != 0) return block.fingerprint != fingerprintOnHost(block);
  const AddressRange compared = sampledPartOf(block).within(host).within({0, block.onHost().end - block.spareBytes});
  if (!block.sample || compared.empty()) return false;
  AddressRanges::List parts = residents.unsent.gaps(compared.movedBy(block.shift()));
  // An element whose block the host has freed may now have another's value. A destructor may leave zeros.
  for (const AddressRange& part : residents.vacated.inside(compared.movedBy(block.shift())))
    if (host != allAddresses || (!block.isPlain && !isZero(part.start - block.shift(), part.size())))
      parts.push_back(part);
  return std::ranges::any_of(parts, [&](AddressRange device) {
    const std::uint64_t offset = device.start - block.device;
    const AddressRange part = AddressRange::of(block.host + offset, device.size());
    return std::memcmp(block.sample.get() + offset, hostBytes(part.start), part.size()) != 0 ||
           hasRefilledRows(residents, block, part);
  });
}

bool hasHostRewritten(ResidencyMap& residents, const Variable& variable, AddressRange part) {
  return std::ranges::any_of(variable.texts, [&](Address text) {
    const Resident* const block =
        part.contains(AddressRange::of(text, 1)) ? residents.atHost(load(variable.seenAt(text))) : nullptr;
    return block && block->ownerSlot == text && block->isKnownAlive() &&
           block->size - block->spareBytes <= largestVariable && hasHostRefilled(residents, *block);
  });
}

bool hasHostChanged(ResidencyMap& residents, const Variable& variable, AddressRange part) {
  return !variable.isAsSeen(part) || hasHostRewritten(residents, variable, part);
}

bool hasHostRelinked(const Resident& block, const Plan& node) {
  return block.sample && node.typeId == format::none && !node.parts.empty() &&
         std::memcmp(block.sample.get(), hostBytes(block.host), node.parts.front().offset) != 0;
}

bool mayHaveMovedTo(const Resident& array, const Region& elements) {
  const std::uint64_t stride = elements.plan->size;
  const std::uint64_t count = std::min(array.size - array.spareBytes, largestVariable) / stride;
  if (!array.sample || count == 0) return true;
  const auto isAlikeAt = [&](std::uint64_t from, std::uint64_t to) {
    return isAlike(*elements.plan, array.sample.get() + from * stride, array.host + from * stride,
                   elements.address + to * stride);
  };
  const auto startsRun = [&](std::uint64_t from, std::uint64_t to) {
    return isAlikeAt(from, to) && (from + 1 == count || to + 1 == elements.count || isAlikeAt(from + 1, to + 1));
  };
  if (elements.count == 0) return false;
  // The host may also have inserted or erased at the front.
  return isAlikeAt(0, 0) ||
         std::ranges::any_of(std::views::iota(std::uint64_t{1}, elements.count), std::bind_front(startsRun, 0)) ||
         std::ranges::any_of(std::views::iota(std::uint64_t{1}, count),
                             [&](std::uint64_t from) { return startsRun(from, 0); });
}

bool hasNewElements(MirrorState& state, const Resident& array) {
  if (!state.residents.written.meets(array.onDevice())) return false;
  const AddressRange elements = AddressRange::of(array.device, array.size - array.spareBytes);
  return array.fingerprint == 0 || elements.size() > largestVariable ||
         array.fingerprint != fingerprintOf(state.buffer.read(elements), elements.size());
}

}  // namespace rhizome::runtime::mirror
