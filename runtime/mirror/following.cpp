#include "runtime/mirror/following.hpp"

#include "runtime/marshal/graph_layout.hpp"
#include "runtime/mirror/fingerprints.hpp"
#include "runtime/mirror/handover.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/ownerless.hpp"
#include "runtime/mirror/pull.hpp"
#include "runtime/support/byte_diff.hpp"
#include "runtime/types/allocation.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// The parts of `bounds` in which two copies of it differ.
std::vector<AddressRange> differences(AddressRange bounds, const std::byte* first, const std::byte* second) {
  std::vector<AddressRange> parts;
  for (std::uint64_t offset = 0; offset < bounds.size(); ++offset)
    if (first[offset] != second[offset]) appendRange(parts, AddressRange::of(bounds.start + offset, 1));
  return parts;
}

/// One variable with its place on the device. Ranges are the host's.
class HeldVariable {
 public:
  HeldVariable(MirrorState& state, Variable& variable)
      : state_(state),
        residents_(state.residents),
        variable_(variable),
        home_(*state.residents.holding(variable.bytes)),
        shift_(home_.shift()),
        region_(variable.region(state.plans())) {}

  [[nodiscard]] bool isWritten(AddressRange part) const { return residents_.written.meets(part.movedBy(shift_)); }
  [[nodiscard]] bool isUnsent(AddressRange part) const { return residents_.unsent.contains(part.movedBy(shift_)); }
  [[nodiscard]] std::vector<Value> links(AddressRange bounds = allAddresses) const { return linksOf(region_, bounds); }

  /// The device's bytes, with the host's addresses in them. A pointer to what only the device has becomes all ones.
  [[nodiscard]] std::vector<std::byte> onDevice() const {
    const AddressRange device = variable_.bytes.movedBy(shift_);
    const std::byte* const bytes = state_.buffer.read(device);
    std::vector<std::byte> copy(bytes, bytes + device.size());
    const MirrorView view(state_);
    for (const Value& link : links()) {
      std::vector<Region> parts{link.region(shift_)};
      const bool mayHoldInside = link.plan->words.empty() && !isUnsent(link.bytes);
      if (mayHoldInside) addInlineParts(view, parts);
      for (const Region& part : parts)
        forEachWord(part, view.at(part.address, part.size()),
                    [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                      const Address host = value == 0 ? 0 : view.toHost(kind, value, anchor);
                      store(&copy[part.address + offset - device.start], value != 0 && host == 0 ? ~Address{} : host);
                    });
    }
    return copy;
  }

  /// Narrows what kernels may have written to the values that they did change.
  void settle() const {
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

  /// `now` has the host's bytes of `bounds`.
  void refuseConflicts(AddressRange bounds, const std::byte* now) const {
    for (const AddressRange& part : differences(bounds, now, variable_.seenAt(bounds.start)))
      for (const Value& value : valuesOf(region_, part))
        if (isWritten(value.bytes) && !isUnsent(value.bytes)) throw conflictAt(value);
  }

  HostChange follow(AddressRange bounds, Purpose purpose) {
    settle();
    if (purpose == Purpose::Use) refuseConflicts(bounds, hostBytes(bounds.start));
    HostChange change = takeNumbers(bounds);
    for (const Value& link : links(bounds)) {
      if (!hasHostChanged(residents_, variable_, link.bytes) || isWritten(link.bytes)) continue;
      if (isUnsent(link.bytes)) {
        residents_.variables.refresh(link.bytes);
      } else if (reseat(state_, link)) {
        noteAgreement(link.bytes);
        change = std::max(change, HostChange::Reseated);
      } else if (purpose == Purpose::Use || hasLeftItsBlocks(link)) {
        takeLink(link, Memory(), purpose);
        residents_.variables.refresh(link.bytes);
        change = HostChange::Shape;
      }
    }
    return change;
  }

  /// A pull can do without the variable, unless it must write to it or find the objects in its blocks.
  void check() {
    settle();
    std::vector<Value> delicate = links();
    std::erase_if(delicate, [&](const Value& link) {
      return isUnsent(link.bytes) || (!describesItsBlocks(link) && !hasRefilledBlocks(link));
    });
    if (delicate.empty() && !isWritten(variable_.bytes)) return;
    const Peeked now(variable_);
    refuseConflicts(variable_.bytes, now.bytes.data());
    for (const Value& link : delicate)
      if (std::memcmp(now.at(link.bytes.start, 0), variable_.seenAt(link.bytes.start), link.bytes.size()) != 0 ||
          hasHostRewritten(residents_, variable_, link.bytes))
        takeLink(link, now, Purpose::Use);
  }

  /// Whether a kernel has changed a pointer or a length within `bounds`.
  [[nodiscard]] bool isReshaped(AddressRange bounds) const {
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

  /// Adds the containers that must be pulled to `urgent`.
  void returnNumbers(AddressRange bounds, std::vector<Region>& urgent) {
    settle();
    if (!isWritten(bounds)) return;
    for (const AddressRange& numbers : numbersIn(bounds)) {
      for (const AddressRange& device : residents_.written.inside(numbers.movedBy(shift_))) {
        const AddressRange part = device.movedBy(-shift_);
        writeChanges(hostBytes(part.start), variable_.seenAt(part.start), state_.buffer.read(device), part.size());
        residents_.variables.refresh(part);
        noteAgreement(part);
        residents_.written.remove(device);
      }
    }
    for (const Value& link : links(bounds))
      if (variable_.isLocal && isWritten(link.bytes) && std::ranges::none_of(blocksOf(link), &Resident::isKnownAlive))
        urgent.push_back(link.region());
  }

  void vacate(const Value& link, bool mayLoseResults) const {
    Vacancy vacancy(state_, {link.region(shift_)}, {}, std::bind_front(isInSomeVariable, std::ref(state_)));
    if (!mayLoseResults && vacancy.losesResults()) throw conflictAt(link, changedOnHost);
    vacancy.apply();
  }

  /// For a block that is not watched: whether the host has a variable that points into it.
  static bool isInSomeVariable(MirrorState& state, const Resident& block) {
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

 private:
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

  /// What an optional or a variant holds.
  static void addInlineParts(const MirrorView& view, std::vector<Region>& parts) {
    const Region whole = parts.front();
    for (const Region& inner : targetsOf(view, whole))
      if (inner.ownership == Ownership::Inline && whole.bytes().contains(inner.bytes())) parts.push_back(inner);
  }

  [[nodiscard]] Conflict conflictAt(const Value& value, const char* reason = changedOnBothSides) const {
    return Conflict(pathOfVariable(state_, value.bytes.start), reason);
  }

  [[nodiscard]] AddressRanges::List numbersIn(AddressRange bounds) const {
    AddressRanges others;
    for (const Value& link : links(bounds)) others.add(link.bytes);
    return others.gaps(bounds);
  }

  /// Those of its blocks that a container pointed to directly when it was last seen.
  [[nodiscard]] std::vector<const Resident*> blocksOf(const Value& link) const {
    std::vector<const Resident*> blocks;
    for (Address word = link.bytes.start; word + sizeof(Address) <= link.bytes.end; word += sizeof(Address)) {
      const Resident* const block = residents_.atHost(load(variable_.seenAt(word)));
      if (block && link.bytes.contains(AddressRange::of(block->ownerSlot, 1))) blocks.push_back(block);
    }
    return blocks;
  }

  /// Whether only the container says which objects in its blocks are alive, or that the blocks are.
  [[nodiscard]] bool describesItsBlocks(const Value& link) const {
    const bool hasOneBlock = link.plan->rule && link.plan->rule->rowForm().element;
    return std::ranges::any_of(blocksOf(link), [&](const Resident* block) {
      return !block->isFreedOnHost || (block->ownership == Ownership::Storage && !(block->isPlain && hasOneBlock));
    });
  }

  [[nodiscard]] bool hasRefilledBlocks(const Value& link) const {
    return std::ranges::any_of(blocksOf(link), [&](const Resident* block) {
      return block->isKnownAlive() && hasHostRefilled(residents_, *block);
    });
  }

  /// A push deals with any change within the same blocks.
  [[nodiscard]] bool hasLeftItsBlocks(const Value& link) const {
    const std::vector<Region> now = targetsOf(Memory(), link.region());
    return std::ranges::none_of(now, [&](const Region& target) {
      const Resident* const block = target.isBlock() ? residents_.atHost(target.address) : nullptr;
      return block && block->ownerSlot == target.from;
    });
  }

  void noteAgreement(AddressRange part) const {
    refreshFingerprint(home_, part);
    if (home_.baseline) std::memcpy(home_.baselineAt(part.start), hostBytes(part.start), part.size());
  }

  HostChange takeNumbers(AddressRange bounds) {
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

  /// Those of a vector or a string that still has the block that it was last seen with.
  [[nodiscard]] std::optional<Region> resizedElementsOf(const Value& link, const Memory& now) const {
    if (!link.plan->rule || !link.plan->rule->rowForm().element) return std::nullopt;
    const std::vector<Region> targets = targetsOf(now, link.region());
    const std::vector<const Resident*> blocks = blocksOf(link);
    const bool isResized = !targets.empty() && !blocks.empty() && targets[0].ownership == Ownership::Storage &&
                           AddressRange{targets[0].address, targets[0].limit()} == blocks[0]->onHost();
    return isResized ? std::optional(targets[0]) : std::nullopt;
  }

  /// Throws `Conflict` if the host has put other elements in the place of results.
  void refuseNewElements(const Value& link, const Region& elements) const {
    const Resident& array = *residents_.atHost(elements.address);
    if (array.isPlain && !hasNewElements(state_, array)) return;
    // The end of a string or of a vector of bits shares bytes with its old elements.
    if (link.plan->rule->shape() != Rule::Shape::Sequence || hasHostRefilled(residents_, array, elements.bytes()))
      throw conflictAt(link);
  }

  /// The host may have used the blocks of such a container again, for any values. So they are sent afresh, unless they
  /// have results. Returns whether they will be.
  [[nodiscard]] bool dropUnwritten(const Value& link, const std::optional<Region>& resized) const {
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

  /// `now` has the container's own bytes.
  void takeLink(const Value& link, const Memory& now, Purpose purpose) const {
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

  MirrorState& state_;
  ResidencyMap& residents_;
  Variable& variable_;
  Resident& home_;
  std::uint64_t shift_;
  Region region_;
};

/// Whether an object can be at the same place as a variable: they have the same pointers and containers there.
bool canShareMemory(MirrorState& state, const Variable& variable, const Region& object) {
  if (!variable.isLocal) return true;
  const Plans& whole = state.view.module().plans(nullptr);
  const AddressRange common = variable.bytes.within(object.bytes());
  const std::vector<Value> old = linksOf(variable.region(whole), common);
  const std::vector<Value> now = linksOf(whole.adopt(object), common);
  const auto isSame = [](const Value& a, const Value& b) {
    return a.bytes == b.bytes && a.plan->typeId == b.plan->typeId;
  };
  if (std::ranges::equal(old, now, isSame)) return true;
  if (old.empty() && object.isIncludedByPointer) return true;  // Objects may lie in an array of bytes.
  // One may lie inside an optional, a variant or a short string that is the other.
  const auto holdsOther = [&](const std::vector<Value>& links, AddressRange other) {
    using enum Rule::Shape;
    const Rule* const rule = links.size() == 1 ? links[0].plan->rule : nullptr;
    if (!rule || (rule->shape() != Optional && rule->shape() != Variant && rule->shape() != Text)) return false;
    return std::ranges::any_of(targetsOf(SeenMemory(state), links[0].region()), [&](const Region& inner) {
      return inner.ownership == Ownership::Inline && inner.bytes().contains(other);
    });
  };
  return variable.isAsSeen(common) && (holdsOther(old, object.bytes()) || holdsOther(now, variable.bytes));
}

/// Drops a variable, and the object that it is a member of. A value that a kernel has changed stays, unless it lies in
/// `reused`, since it may be that of a newer variable with the same type.
void dropVariable(MirrorState& state, AddressRange host, AddressRange reused) {
  ResidencyMap& residents = state.residents;
  Resident& home = *residents.holding(host);
  const std::uint64_t shift = home.shift();
  std::vector<Region> objects = residents.roots(state.plans(), home.onDevice());
  std::erase_if(objects, [&](const Region& root) { return !root.bytes().meets(host.movedBy(shift)); });
  for (const Region& root : objects)
    host = {std::min(host.start, root.address - shift), std::max(host.end, root.end() - shift)};

  std::vector<Variable> kept;
  AddressRanges keptBytes;
  for (Variable* variable : residents.variables.overlapping(host)) {
    const HeldVariable held(state, *variable);
    held.settle();
    objects.push_back(onDevice(residents, variable->region(state.plans())));
    if (!held.isWritten(variable->bytes)) continue;
    for (const Value& value : valuesOf(variable->region(state.plans()))) {
      if (!held.isWritten(value.bytes) || value.bytes.meets(reused)) continue;
      const std::byte* const seen = variable->seenAt(value.bytes.start);
      kept.push_back({value.bytes,
                      value.plan ? value.plan->typeId : format::none,
                      pathOfVariable(state, value.bytes.start),
                      true,
                      {seen, seen + value.bytes.size()}});
      keptBytes.add(value.bytes.movedBy(shift));
    }
  }
  std::vector<Region> links;
  AddressRanges listed = keptBytes;
  for (const Region& object : objects) {
    for (const Value& link : linksOf(object)) {
      if (!listed.meets(link.bytes) && !residents.unsent.contains(link.bytes)) links.push_back(link.region());
      listed.add(link.bytes);
    }
  }
  Vacancy vacancy(state, std::move(links), {}, std::bind_front(HeldVariable::isInSomeVariable, std::ref(state)));
  residents.variables.remove(host);
  residents.removeRoots(host.movedBy(shift));
  for (const AddressRange& part : keptBytes.gaps(host.movedBy(shift))) {
    residents.leaveToHost(part);
    residents.written.remove(part);
  }
  for (Variable& variable : kept) {
    residents.addRoot(onDevice(residents, variable.region(state.plans())));
    residents.variables.add(std::move(variable));
  }
  if (!home.isBlock() && residents.hostOnly.contains(home.onDevice())) vacancy.dropped.residents.insert(&home);
  vacancy.apply();
  residents.vacated.remove(host.movedBy(shift));
}

/// Returns whether it dropped any.
template <class HasEnded>
bool dropVariablesIf(MirrorState& state, AddressRange host, HasEnded hasEnded) {
  for (bool hasDropped = false;; hasDropped = true) {
    const Variables::List variables = state.residents.variables.overlapping(host);
    const auto dead = std::ranges::find_if(variables, [&](const Variable* one) { return hasEnded(*one); });
    if (dead == variables.end()) return hasDropped;
    dropVariable(state, (*dead)->bytes, host);
  }
}

}  // namespace

void startFollowing(MirrorState& state, const Region& object, const std::string& name, bool isJustSent) {
  Variables& variables = state.residents.variables;
  const AddressRange bytes = object.bytes();
  if (Variable* const known = variables.holding(bytes)) {
    if (known->bytes != bytes || (!known->isLocal && known->type != object.plan->typeId)) return;
    known->name = name;
    if (linksOf(known->region(state.plans())).size() <= linksOf(object).size()) known->type = object.plan->typeId;
    return;
  }
  const std::optional<Allocation> allocation = allocationAt(bytes.start);
  Variable added{bytes,
                 object.plan->typeId,
                 name,
                 !allocation || allocation->end < bytes.end,
                 {hostBytes(bytes.start), hostBytes(bytes.end)}};
  if (!object.plan->isFlat()) state.residents.unpackIn(bytes.movedBy(state.residents.holding(bytes)->shift()));
  if (!isJustSent) {
    // What no kernel has written is as the host last had it. Of the rest, nothing is known.
    const HeldVariable held(state, added);
    const std::vector<std::byte> sent = held.onDevice();
    for (const Value& value : valuesOf(object))
      if (!held.isWritten(value.bytes) && !held.isUnsent(value.bytes))
        std::memcpy(added.seenAt(value.bytes.start), &sent[value.bytes.start - bytes.start], value.bytes.size());
  }
  for (const Value& link : linksOf(object))
    if (link.plan->rule && link.plan->rule->shape() == Rule::Shape::Text) added.texts.push_back(link.bytes.start);
  variables.add(std::move(added));
  if (!isJustSent) return;
  for (const Region& target : targetsOf(Memory(), object)) {
    Resident* const block = target.isBlock() ? state.residents.atHost(target.address) : nullptr;
    if (block && block->ownerSlot == target.from && block->fingerprint == 0)
      takeFingerprint(state.residents, *block, target);
  }
}

HostChange followHost(MirrorState& state, AddressRange host, Purpose purpose) {
  HostChange change = HostChange::None;
  // Taking one variable's change may drop the block that holds another.
  for (Address next = host.start; next < host.end;) {
    const Variables::List rest = state.residents.variables.overlapping({next, host.end});
    if (rest.empty()) break;
    const AddressRange part = rest[0]->bytes.within(host);
    if (hasHostChanged(state.residents, *rest[0], part))
      change = std::max(change, HeldVariable(state, *rest[0]).follow(part, purpose));
    next = part.end;
  }
  return change;
}

bool needsLook(MirrorState& state, const Region& object) {
  return std::ranges::any_of(state.residents.variables.overlapping(object.bytes()), [&](const Variable* variable) {
    return hasHostChanged(state.residents, *variable, variable->bytes.within(object.bytes())) ||
           !canShareMemory(state, *variable, object);
  });
}

HostChange lookAt(MirrorState& state, const Region& object, Purpose purpose) {
  const bool hasDropped = dropVariablesIf(
      state, object.bytes(), [&](const Variable& variable) { return !canShareMemory(state, variable, object); });
  return std::max(followHost(state, object.bytes(), purpose), hasDropped ? HostChange::Shape : HostChange::None);
}

void dropVariablesIn(MirrorState& state, AddressRange host) {
  dropVariablesIf(state, host, [](const Variable& variable) { return variable.isLocal; });
}

void checkAllVariables(MirrorState& state) {
  ResidencyMap& residents = state.residents;
  std::vector<AddressRange> all;
  AddressRanges written;
  for (const Variable* variable : residents.variables.overlapping(allAddresses)) {
    all.push_back(variable->bytes);
    const AddressRange device = variable->bytes.movedBy(residents.holding(variable->bytes)->shift());
    if (residents.written.meets(device)) written.add(device);
  }
  state.buffer.prefetch(written.list());
  for (const AddressRange& bytes : all)
    if (Variable* const variable = residents.variables.holding(bytes)) HeldVariable(state, *variable).check();

  if (all.empty()) return;
  for (const Resident* block : residents.listOnHost())
    if (block->isLoose && !block->isFreedOnHost && residents.written.meets(block->onDevice()) &&
        !HeldVariable::isInSomeVariable(state, *block))
      throw Conflict("", changedOnHost);
}

void returnToHost(MirrorState& state, AddressRange host) {
  std::vector<Region> urgent;
  for (Variable* variable : state.residents.variables.overlapping(host))
    HeldVariable(state, *variable).returnNumbers(variable->bytes.within(host), urgent);
  if (!urgent.empty()) pull(state, urgent);
}

bool hasKernelReshaped(MirrorState& state, AddressRange host) {
  Variable* const variable = state.residents.variables.holding(host);
  return variable && HeldVariable(state, *variable).isReshaped(host);
}

std::optional<Value> unchangedLinkAt(MirrorState& state, Address host) {
  const AddressRange byte = AddressRange::of(host, 1);
  Variable* const variable = state.residents.variables.holding(byte);
  if (!variable) return std::nullopt;
  const HeldVariable held(state, *variable);
  held.settle();
  for (const Value& link : held.links(byte))
    if (link.plan->rule && !held.isWritten(link.bytes) && !held.isUnsent(link.bytes)) return link;
  return std::nullopt;
}

bool vacateVariables(MirrorState& state, std::span<const Address> slots) {
  bool hasVacated = false;
  for (const Address slot : slots) {
    const std::optional<Value> link = unchangedLinkAt(state, slot);
    if (!link) continue;
    HeldVariable(state, *state.residents.variables.holding(link->bytes)).vacate(*link, /*mayLoseResults=*/false);
    hasVacated = true;
  }
  return hasVacated;
}

std::string pathOfVariable(MirrorState& state, Address host) {
  const Variable* const found = state.residents.variables.holding(AddressRange::of(host, 1));
  if (!found) return "";
  const Variable& variable = *found;
  const Region region = variable.region(state.plans());
  const std::uint64_t index = (host - region.address) / region.plan->size;
  const bool isElement = region.count > 1 && variable.type != format::none;
  return joinPaths(isElement ? joinPaths(variable.name, '[' + std::to_string(index) + ']') : variable.name,
                   Paths(state.plans(), Memory(), {&region, 1}).to(0, host).text());
}

}  // namespace rhizome::runtime::mirror
