#include "runtime/mirror/routines.hpp"

#include "rhizome/errors.hpp"
#include "runtime/mirror/byte_storage.hpp"
#include "runtime/mirror/departures.hpp"

namespace rhizome::mirror {
namespace {

constexpr std::size_t mostRoutinesOfParameters = 256;
/// A graph of up to so many blocks is worth walking again before every launch, if kernels keep changing its pointers.
constexpr std::size_t fewSegments = 64;

}  // namespace

Routine& Routines::prepare(const detail::MirroredKernel& call) {
  sweepFreed(store_);
  tidy();
  if (Routine* const routine = find(call)) return *routine;
  return add(call);
}

void Routines::tidy() {
  if (!routines_.empty() && !routines_.front().parameters->areReusable()) routines_.pop_front();
  if (generation_ == store_.ledger.generation) return;
  generation_ = store_.ledger.generation;
  held_.clear();
  routines_.clear();
  tangles_.clear();
}

Routine* Routines::find(const detail::MirroredKernel& call) {
  if (store_.ledger.holding(Interval::of(graph::addressOf(call.kernel.object), 1))) {
    const auto found = held_.find({call.kernel.root, call.kernel.object});
    return found == held_.end() || call.isTemporary ? nullptr : found->second;
  }
  for (auto next = routines_.begin(); next != routines_.end() && !next->parameters->empty(); ++next) {
    if (next->root != call.kernel.root || !next->parameters->fit(call)) continue;
    if (next->subject.program->storageUse.readsHostBytes) return nullptr;  // Its new bytes must be searched.
    routines_.splice(routines_.begin(), routines_, next);
    next->parameters->refresh(call);
    return &*next;
  }
  return nullptr;
}

Routine& Routines::add(const detail::MirroredKernel& call) {
  const graph::Subject subject = graph::findSubject(call.kernel.root);
  requireSameModule(store_, subject);
  if (store_.view.hasPlans()) sweepExpired(store_);
  const Interval object =
      Interval::of(graph::addressOf(call.kernel.object), subject.module->catalog().types[subject.type].size);
  const bool isOwnObject = call.form != detail::MirroredKernel::Form::One;
  if (((call.isTemporary || isOwnObject) && !store_.ledger.overlapping(object).empty()) ||
      (!call.list.empty() &&
       !store_.ledger.overlapping(Interval::of(graph::addressOf(call.list.data()), call.list.size())).empty()))
    throw Error("a temporary lies where the mirror holds an object; call forget() on an object before it is destroyed");

  // All that is held has every member that any kernel names, so that it does not matter which of them reaches it.
  if (store_.view.include(*subject.program)) {
    ++store_.ledger.generation;
    if (!store_.ledger.unsent.empty() || !store_.ledger.untyped.empty()) admit(store_, anchorsOnHost(store_));
  }
  const Arrival arrival = admit(store_, store_.view.rootsOf(subject, call.kernel.object));
  sendConstants(*subject.program);
  tidy();

  std::list<Routine> made(1);
  Routine& routine = made.front();
  routine.root = call.kernel.root;
  routine.subject = subject;
  routine.self = object.start + arrival.homes[arrival.layout.segmentOf(0)]->shift();
  bool isNew = false;
  const Reach::Outlook& outlook = routine.reach.emplace(store_, subject, routine.self).outlook(isNew);
  if (subject.program->storageUse.readsHostBytes) refuseHostObjectsInBytes(store_, arrival.layout, arrival.homes);
  routine.parameters.emplace(store_, call, arrival, outlook.writes);
  store_.replica.flush();
  if (routine.parameters->empty()) {
    held_[{call.kernel.root, call.kernel.object}] = &routine;
    routines_.splice(routines_.end(), made);
    return routine;
  }
  if (routines_.size() - held_.size() >= mostRoutinesOfParameters)
    routines_.erase(std::next(routines_.begin(), mostRoutinesOfParameters - 1));
  routines_.splice(routines_.begin(), made);
  return routine;
}

void Routines::sendConstants(const format::Program& program) {
  for (const std::uint32_t index : program.statics) {
    const format::Static& entry = store_.view.module().catalog().statics[index];
    if (entry.type != format::none || !constants_.insert(index).second) continue;
    std::memcpy(store_.replica.edit(Interval::of(entry.address, entry.bytes.size())), entry.bytes.data(),
                entry.bytes.size());
  }
}

Prospect Routines::prospectOf(Routine& routine) {
  const bool isWorthWalking = !routine.isDisturbed || routine.reach->segmentCount() <= fewSegments;
  if (routine.isStale && routine.subject.program->effects.isKnown && isWorthWalking) {
    routine.reach.emplace(store_, routine.subject, routine.self);
    routine.isStale = false;
    routine.tangle = nullptr;
  }
  routine.isDisturbed = false;

  if (routine.subject.program->storageUse.usesHostBytes() && routine.isStale)
    store_.ledger.storage.add({0, ~Address{}});

  static const Reach::Outlook unknown;
  bool isNew = false;
  const Reach::Outlook& outlook = routine.isStale ? unknown : routine.reach->outlook(isNew);
  if (isNew) routine.notedAt.reset();
  if (outlook.writesPointers && !routine.tangle) entangle(routine);
  return {outlook.forecast, outlook.forecast.writes.isAnywhere ? *routine.tangle : outlook.writes,
          outlook.writesPointers, guardedRangesOf(routine)};
}

std::vector<format::GuardedRange> Routines::guardedRangesOf(const Routine& routine) const {
  if (!routine.subject.program->guarded) return {};
  if (!routine.isStale) return routine.reach->guardedRanges();
  // Its pointers may lead anywhere by now.
  std::vector<format::GuardedRange> ranges;
  for (const Address start : store_.ledger.partial())
    ranges.push_back({start, store_.ledger.atDevice(start)->onDevice().end});
  return ranges;
}

void Routines::entangle(Routine& routine) {
  Intervals& tangle = tangles_.emplace_front(routine.reach->writable());
  routine.tangle = &tangle;
  for (auto other = std::next(tangles_.begin()); other != tangles_.end();) {
    if (!other->meets(routine.reach->writable())) {
      ++other;
      continue;
    }
    tangle.add(*other);
    for (Routine& member : routines_)
      if (member.tangle == &*other) member.tangle = &tangle;
    other = tangles_.erase(other);
  }
  for (Routine& member : routines_) member.notedAt.reset();
}

void Routines::noteLaunch(Routine& routine, const Prospect& prospect) {
  if (routine.notedAt != store_.replica.exchanges()) {
    for (const auto& [start, end] : prospect.writes) {
      store_.ledger.written.add({start, end});
      store_.replica.distrust({start, end});
    }
    if (prospect.forecast.writes.isAnywhere || routine.subject.program->allocates) store_.arenas.distrust();
    routine.notedAt = store_.replica.exchanges();
  }
  if (!prospect.writesPointers) return;
  for (Routine& other : routines_) {
    if (other.isDisturbed || !other.reach->shape().meets(prospect.writes)) continue;
    if (!other.isStale) other.notedAt.reset();
    other.isStale = other.isDisturbed = true;
  }
}

}  // namespace rhizome::mirror
