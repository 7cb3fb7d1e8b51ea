#include "runtime/mirror/following.hpp"

#include "runtime/mirror/fingerprints.hpp"
#include "runtime/mirror/handover.hpp"
#include "runtime/mirror/held_variable.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/pull.hpp"
#include "runtime/types/allocation.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// Whether an object can be at the same place as a variable: they have the same pointers and containers there.
bool canShareMemory(MirrorState& state, const Variable& variable, const Region& object) {
  if (!variable.isLocal) return true;
  const Plans& whole = state.view.module().plans(nullptr);
  const AddressRange common = variable.bytes.within(object.bytes());
  const std::set<Address> vtables = vtablePointersOf(variable.region(whole), common);
  const std::vector<Value> old = linksOf(variable.region(whole), common);
  const std::vector<Value> now = linksOf(whole.adopt(object), common);
  const auto isSame = [](const Value& a, const Value& b) {
    return a.bytes == b.bytes && a.plan->typeId == b.plan->typeId;
  };
  if (std::ranges::equal(old, now, isSame) && vtables == vtablePointersOf(whole.adopt(object), common)) return true;
  if (old.empty() && vtables.empty() && object.isIncludedByPointer)
    return true;  // Objects may lie in an array of bytes.
  // One may lie inside an optional, a variant, a holder or a short string that is the other.
  const auto holdsOther = [&](const std::vector<Value>& links, AddressRange other) {
    using enum Rule::Shape;
    const Rule* const rule = links.size() == 1 ? links[0].plan->rule : nullptr;
    if (!rule || std::ranges::count(std::array{Optional, Variant, Holder, Text}, rule->shape()) == 0) return false;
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
  for (const Value& link : linksOf(object))
    if (link.plan->rule && link.plan->rule->shape() == Rule::Shape::Text) added.texts.push_back(link.bytes.start);
  // Rows can stay packed beneath one whole object or container, unless they are text, which each launch compares.
  for (PackedArray* array : state.residents.packedIn(bytes.movedBy(state.residents.holding(bytes)->shift()))) {
    const AddressRange holder = array->rows.holder().bytes();
    const auto isInHolder = [&](Address text) { return holder.contains(AddressRange::of(text, 1)); };
    if (array->rows.isOfArray() ? !object.plan->isFlat()
                                : !bytes.contains(holder) || std::ranges::any_of(added.texts, isInHolder))
      state.residents.unpack(*array);
  }
  if (!isJustSent) {
    // What no kernel has written is as the host last had it. Of the rest, nothing is known.
    const HeldVariable held(state, added);
    const std::vector<std::byte> sent = held.onDevice();
    for (const Value& value : valuesOf(object))
      if (!held.isWritten(value.bytes) && !held.isUnsent(value.bytes))
        std::memcpy(added.seenAt(value.bytes.start), &sent[value.bytes.start - bytes.start], value.bytes.size());
  }
  variables.add(std::move(added));
  if (isJustSent) takeFingerprints(state.residents, object);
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
