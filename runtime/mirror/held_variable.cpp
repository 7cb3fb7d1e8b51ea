#include "runtime/mirror/held_variable.hpp"

#include "runtime/marshal/graph_layout.hpp"
#include "runtime/mirror/fingerprints.hpp"
#include "runtime/mirror/handover.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/ownerless.hpp"
#include "runtime/support/byte_diff.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// The parts of `bounds` in which two copies of it differ.
std::vector<AddressRange> differences(AddressRange bounds, const std::byte* first, const std::byte* second) {
  std::vector<AddressRange> parts;
  for (std::uint64_t offset = 0; offset < bounds.size(); ++offset)
    if (first[offset] != second[offset]) appendRange(parts, AddressRange::of(bounds.start + offset, 1));
  return parts;
}

/// A copy of a variable that may have ended.
struct Peeked final : Memory {
  explicit Peeked(const Variable& variable) : start(variable.bytes.start), bytes(variable.seen.size()) {
    peek(start, bytes);
  }
  [[nodiscard]] const std::byte* at(Address address, std::uint64_t /*size*/) const override {
    return &bytes[address - start];
  }

  Address start;
  std::vector<std::byte> bytes;
};

/// What an optional, a variant or a holder has inside.
void addInlineParts(const MirrorView& view, std::vector<Region>& parts) {
  const Region whole = parts.front();
  for (const Region& inner : targetsOf(view, whole))
    if (inner.ownership == Ownership::Inline && whole.bytes().contains(inner.bytes())) parts.push_back(inner);
}

std::vector<Region> pooledElementsOf(const Memory& memory, const Region& container) {
  std::vector<Region> blocks = targetsOf(memory, container);
  std::erase_if(blocks,
                [](const Region& block) { return !block.hasAllocator || block.ownership != Ownership::Inline; });
  return blocks;
}

/// Whether, on the device, these are pooled elements of a container that is a variable, as they are after a swap.
bool isBlockOfVariable(MirrorState& state, AddressRange device) {
  for (const Variable* variable : state.residents.variables.overlapping(allAddresses)) {
    const std::uint64_t shift = state.residents.holding(variable->bytes)->shift();
    for (const Value& link : linksOf(variable->region(state.plans()))) {
      if (!link.plan->allocator || state.residents.unsent.meets(link.bytes.movedBy(shift))) continue;
      for (const Region& block : pooledElementsOf(MirrorView(state), link.region(shift)))
        if (block.bytes().contains(device)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::byte> HeldVariable::onDevice() const {
  const AddressRange device = variable_.bytes.movedBy(shift_);
  const std::byte* const bytes = state_.buffer.read(device);
  std::vector<std::byte> copy(bytes, bytes + device.size());
  const MirrorView view(state_);
  for (const Value& link : links()) {
    std::vector<Region> parts{link.region(shift_)};
    const bool isHolder = link.plan->rule && link.plan->rule->shape() == Rule::Shape::Holder;
    const bool mayHoldInside = (link.plan->words.empty() || isHolder) && !isUnsent(link.bytes);
    if (mayHoldInside) addInlineParts(view, parts);
    for (const Region& part : parts)
      forEachWord(part, view.at(part.address, part.size()),
                  [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                    const Address host = value == 0 ? 0 : view.toHost(kind, value, anchor);
                    store(&copy[part.address + offset - device.start], value != 0 && host == 0 ? ~Address{} : host);
                  });
  }
  for (const Address word : vtablePointersOf(region_)) {
    std::byte* const pointer = &copy[word - variable_.bytes.start];
    store(pointer, view.hostVtable(load(pointer)));
  }
  return copy;
}

void HeldVariable::settle() const {
  if (!isWritten(variable_.bytes)) return;
  AddressRanges changed;
  for (const AddressRange& part : differences(variable_.bytes, onDevice().data(), variable_.seen.data())) {
    for (const AddressRange& written : residents_.written.inside(part.movedBy(shift_))) {
      for (const AddressRange& sent : residents_.hostOnly.gaps(written)) {
        changed.add(sent);
        for (const Value& value : valuesOf(region_, sent.movedBy(-shift_))) changed.add(value.bytes.movedBy(shift_));
      }
    }
  }
  residents_.written.remove(variable_.bytes.movedBy(shift_));
  residents_.written.add(changed);
}

void HeldVariable::refuseConflicts(AddressRange bounds, const std::byte* now) const {
  for (const AddressRange& part : differences(bounds, now, variable_.seenAt(bounds.start)))
    for (const Value& value : valuesOf(region_, part))
      if (isWritten(value.bytes) && !isUnsent(value.bytes)) throw conflictAt(value);
}

HostChange HeldVariable::follow(AddressRange bounds, Purpose purpose) {
  settle();
  if (purpose == Purpose::Use) refuseConflicts(bounds, hostBytes(bounds.start));
  HostChange change = takeVtablePointers(bounds);
  change = std::max(change, takeNumbers(bounds));
  for (const Value& link : links(bounds)) {
    if (!hasHostChanged(residents_, variable_, link.bytes) || isWritten(link.bytes)) continue;
    if (isUnsent(link.bytes)) {
      residents_.variables.refresh(link.bytes);
    } else if (reseat(state_, link)) {
      noteAgreement(link.bytes);
      change = std::max(change, HostChange::Reseated);
    } else if (purpose == Purpose::Use || hasLeftItsBlocks(link)) {
      if (purpose == Purpose::Use) resendPooledBlocks(link);
      takeLink(link, Memory(), purpose);
      residents_.variables.refresh(link.bytes);
      change = HostChange::Shape;
    }
  }
  return change;
}

void HeldVariable::check() {
  settle();
  std::vector<Value> delicate = links();
  std::erase_if(delicate, [&](const Value& link) {
    return isUnsent(link.bytes) || (residents_.packedIn(link.bytes.movedBy(shift_)).empty() &&
                                    !describesItsBlocks(link) && !hasRefilledBlocks(link));
  });
  if (delicate.empty() && !isWritten(variable_.bytes)) return;
  const Peeked now(variable_);
  refuseConflicts(variable_.bytes, now.bytes.data());
  for (const Value& link : delicate)
    if (std::memcmp(now.at(link.bytes.start, 0), variable_.seenAt(link.bytes.start), link.bytes.size()) != 0 ||
        hasHostRewritten(residents_, variable_, link.bytes))
      takeLink(link, now, Purpose::Use);
}

bool HeldVariable::isReshaped(AddressRange bounds) const {
  settle();
  if (!isWritten(variable_.bytes)) return false;
  const std::vector<std::byte> device = onDevice();
  bool differs = false;
  for (const Value& link : links(bounds))
    if (isWritten(link.bytes) && !isUnsent(link.bytes))
      forEachShapePart(*link.plan, link.bytes.start - variable_.bytes.start, [&](AddressRange part) {
        differs = differs || std::memcmp(&device[part.start], &variable_.seen[part.start], part.size()) != 0;
      });
  return differs;
}

void HeldVariable::returnNumbers(AddressRange bounds, std::vector<Region>& urgent) {
  settle();
  if (!isWritten(bounds)) return;
  const std::vector<std::byte> now = onDevice();
  for (const AddressRange& numbers : numbersIn(bounds)) {
    for (const AddressRange& device : residents_.written.inside(numbers.movedBy(shift_))) {
      const AddressRange part = device.movedBy(-shift_);
      writeChanges(hostBytes(part.start), variable_.seenAt(part.start), &now[part.start - variable_.bytes.start],
                   part.size());
      residents_.variables.refresh(part);
      noteAgreement(part);
      residents_.written.remove(device);
    }
  }
  for (const Value& link : links(bounds))
    if (variable_.isLocal && isWritten(link.bytes) && std::ranges::none_of(blocksOf(link), &Resident::isKnownAlive))
      urgent.push_back(link.region());
}

void HeldVariable::vacate(const Value& link, bool mayLoseResults) const {
  Vacancy vacancy(state_, {link.region(shift_)}, {}, std::bind_front(isInSomeVariable, std::ref(state_)));
  if (!mayLoseResults && vacancy.losesResults()) throw conflictAt(link, changedOnHost);
  vacancy.apply();
}

bool HeldVariable::isInSomeVariable(MirrorState& state, const Resident& block) {
  if (!block.isArrayOfOwner && block.ownership == Ownership::Storage) return false;
  for (const Variable* variable : state.residents.variables.overlapping(allAddresses)) {
    const std::vector<Value> links = linksOf(variable->region(state.plans()));
    const auto pointsToIt = [&](const Value& link) {
      return link.plan->rule && link.plan->rule->rowForm().element &&
             peekAddress(link.bytes.start + link.plan->words.front().offset) - block.host < block.size;
    };
    if (std::ranges::any_of(links, pointsToIt)) return true;
  }
  return false;
}

Conflict HeldVariable::conflictAt(const Value& value, const char* reason) const {
  return Conflict(pathOfVariable(state_, value.bytes.start), reason);
}

AddressRanges::List HeldVariable::numbersIn(AddressRange bounds) const {
  AddressRanges others;
  for (const Value& link : links(bounds)) others.add(link.bytes);
  return others.gaps(bounds);
}

std::vector<const Resident*> HeldVariable::blocksOf(const Value& link) const {
  std::vector<const Resident*> blocks;
  for (Address word = link.bytes.start; word + sizeof(Address) <= link.bytes.end; word += sizeof(Address)) {
    const Resident* const block = residents_.atHost(load(variable_.seenAt(word)));
    if (block && link.bytes.contains(AddressRange::of(block->ownerSlot, 1))) blocks.push_back(block);
  }
  return blocks;
}

bool HeldVariable::describesItsBlocks(const Value& link) const {
  const bool hasOneBlock = link.plan->rule && link.plan->rule->rowForm().element;
  return std::ranges::any_of(blocksOf(link), [&](const Resident* block) {
    return !block->isFreedOnHost || (block->ownership == Ownership::Storage && !(block->isPlain && hasOneBlock));
  });
}

bool HeldVariable::hasRefilledBlocks(const Value& link) const {
  return std::ranges::any_of(blocksOf(link), [&](const Resident* block) {
    return block->isKnownAlive() && hasHostRefilled(residents_, *block);
  });
}

bool HeldVariable::hasLeftItsBlocks(const Value& link) const {
  const std::vector<Region> now = targetsOf(Memory(), link.region());
  return std::ranges::none_of(now, [&](const Region& target) {
    const Resident* const block = target.isBlock() ? residents_.atHost(target.address) : nullptr;
    return block && block->ownerSlot == target.from;
  });
}

void HeldVariable::noteAgreement(AddressRange part) const {
  refreshFingerprint(home_, part);
  if (state_.record) state_.record->note(part);
  if (home_.baseline) std::memcpy(home_.baselineAt(part.start), hostBytes(part.start), part.size());
}

HostChange HeldVariable::takeVtablePointers(AddressRange bounds) {
  HostChange change = HostChange::None;
  for (const Address word : vtablePointersOf(region_, bounds)) {
    const AddressRange part = AddressRange::of(word, sizeof(Address));
    const Address vtable = load(hostBytes(word));
    if (vtable == load(variable_.seenAt(word)) || isWritten(part) || isUnsent(part)) continue;
    store(state_.buffer.edit(part.movedBy(shift_)),
          state_.view.module().symbols().toDevice(Word::Kind::Vtable, vtable));
    residents_.variables.refresh(part);
    noteAgreement(part);
    change = HostChange::Shape;
  }
  return change;
}

HostChange HeldVariable::takeNumbers(AddressRange bounds) {
  HostChange change = HostChange::None;
  for (const AddressRange& numbers : numbersIn(bounds)) {
    for (const AddressRange& clean : residents_.written.gaps(numbers.movedBy(shift_))) {
      for (const AddressRange& device : residents_.unsent.gaps(clean)) {
        const AddressRange part = device.movedBy(-shift_);
        for (const AddressRange& changed : differences(part, hostBytes(part.start), variable_.seenAt(part.start))) {
          std::memcpy(state_.buffer.edit(changed.movedBy(shift_)), hostBytes(changed.start), changed.size());
          noteAgreement(changed);
          change = HostChange::Numbers;
        }
      }
      residents_.variables.refresh(clean.movedBy(-shift_));
    }
  }
  return change;
}

std::optional<Region> HeldVariable::resizedElementsOf(const Value& link, const Memory& now) const {
  if (!link.plan->rule || !link.plan->rule->rowForm().element) return std::nullopt;
  const std::vector<Region> targets = targetsOf(now, link.region());
  const std::vector<const Resident*> blocks = blocksOf(link);
  const bool isResized = !targets.empty() && !blocks.empty() && targets[0].ownership == Ownership::Storage &&
                         AddressRange{targets[0].address, targets[0].limit()} == blocks[0]->onHost();
  return isResized ? std::optional(targets[0]) : std::nullopt;
}

void HeldVariable::refuseNewElements(const Value& link, const Region& elements) const {
  const Resident& array = *residents_.atHost(elements.address);
  if (array.isPlain && !hasNewElements(state_, array)) return;
  // The end of a string or of a vector of bits shares bytes with its old elements.
  const Rule::Shape shape = link.plan->rule->shape();
  const bool hasNewEnd =
      shape == Rule::Shape::Bits || (shape == Rule::Shape::Text && elements.spare != array.spareBytes);
  if (hasNewEnd || hasHostRefilled(residents_, array, elements.bytes())) throw conflictAt(link);
}

bool HeldVariable::dropUnwritten(const Value& link, const std::optional<Region>& resized) const {
  using enum Rule::Shape;
  const Rule* const rule = link.plan->rule;
  const bool hasManyBlocks = rule && !rule->rowForm().element &&
                             (rule->shape() == Sequence || rule->shape() == Map || rule->shape() == UnorderedSet ||
                              rule->shape() == UnorderedMap);
  if (!hasManyBlocks && (!resized || resized->plan->isPlain())) return false;
  Vacancy vacancy = Vacancy::withoutKeeping(state_, {link.region(shift_)});
  if (vacancy.losesResults()) return false;
  vacancy.apply();
  return true;
}

void HeldVariable::resendPooledBlocks(const Value& link) const {
  if (!link.plan->allocator) return;
  const auto plainBlocksOf = [&](const Memory& memory, const Region& container) {
    const std::vector<Region> blocks = pooledElementsOf(memory, container);
    if (std::ranges::any_of(blocks, [](const Region& block) { return block.isNode || !block.plan->isFlat(); }))
      throw conflictAt(link, changedOnHost);
    return blocks;
  };
  for (const Region& block : plainBlocksOf(MirrorView(state_), link.region(shift_)))
    residents_.loosePooled.add(block.bytes());
  for (const Region& block : plainBlocksOf(Memory(), link.region())) {
    const Resident* const pool = residents_.holding(block.bytes());
    if (!pool) continue;
    const AddressRange device = block.bytes().movedBy(pool->shift());
    if (!residents_.written.meets(device))
      residents_.leaveToHost(device);
    else if (!residents_.loosePooled.contains(device) && !isBlockOfVariable(state_, device))
      throw conflictAt(link, changedOnHost);
    residents_.loosePooled.remove(device);
  }
}

void HeldVariable::takeLink(const Value& link, const Memory& now, Purpose purpose) const {
  const bool isStrict = purpose == Purpose::Use;
  if (isStrict && hasOtherBlocks(state_, {link.region(shift_), link.bytes.start})) throw conflictAt(link);
  const std::optional<Region> elements = resizedElementsOf(link, now);
  if (dropUnwritten(link, elements)) return;
  if (isStrict && elements) refuseNewElements(link, *elements);
  const bool hasResults = elements && hasNewElements(state_, *residents_.atHost(elements->address));
  vacate(link, !isStrict);
  Resident* const array = elements ? residents_.atHost(elements->address) : nullptr;
  if (!array || !array->isLoose) return;
  AddressRanges dead;
  dead.add({elements->end(), elements->limit()});
  dropElements(state_, *array, dead);
  array->spareBytes = std::max(array->spareBytes, elements->spare);
  refreshFingerprint(*array, {});
  // It may have been filled afresh, and nothing speaks for the device's elements.
  if (!array->isPlain || hasResults) return;
  residents_.leaveToHost(array->onDevice());
  residents_.written.remove(array->onDevice());
}

}  // namespace rhizome::runtime::mirror
