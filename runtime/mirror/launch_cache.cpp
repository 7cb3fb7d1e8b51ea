#include "runtime/mirror/launch_cache.hpp"

#include "rhizome/errors.hpp"
#include "runtime/mirror/eviction.hpp"

namespace rhizome::runtime::mirror {
namespace {

constexpr std::size_t mostWithParameters = 256;
/// A graph of up to so many blocks is worth traversing again before every launch, if kernels keep changing its
/// pointers.
constexpr std::size_t fewBlocks = 64;

}  // namespace

CachedLaunch& LaunchCache::prepare(const detail::MirroredKernel& call) {
  sweepFreed(state_);
  dropOutdated();
  CachedLaunch* const found = find(call);
  CachedLaunch& launch = found ? *found : add(call);
  summarize(launch);
  return launch;
}

void LaunchCache::dropOutdated() {
  if (!launches_.empty() && !launches_.front().parameters->areReusable()) launches_.pop_front();
  if (generation_ == state_.residents.generation) return;
  generation_ = state_.residents.generation;
  held_.clear();
  launches_.clear();
  aliasGroups_.clear();
}

CachedLaunch* LaunchCache::find(const detail::MirroredKernel& call) {
  if (state_.residents.holding(AddressRange::of(addressOf(call.kernel.object), 1))) {
    const auto found = held_.find({call.kernel.root, call.kernel.object});
    return found == held_.end() || call.isTemporary ? nullptr : found->second;
  }
  for (auto next = launches_.begin(); next != launches_.end() && !next->parameters->empty(); ++next) {
    if (next->root != call.kernel.root || !next->parameters->fit(call)) continue;
    if (next->handle.program->storageUse.readsHostBytes) return nullptr;  // Its new bytes must be searched.
    launches_.splice(launches_.begin(), launches_, next);
    next->parameters->refresh(call);
    return &*next;
  }
  return nullptr;
}

CachedLaunch& LaunchCache::add(const detail::MirroredKernel& call) {
  const TypeHandle handle = findType(call.kernel.root);
  requireSameModule(state_, handle);
  if (state_.view.hasPlans()) sweepExpired(state_);
  const AddressRange object =
      AddressRange::of(addressOf(call.kernel.object), handle.module->catalog().types[handle.type].size);
  const bool isOwnObject = call.form != detail::MirroredKernel::Form::One;
  if (((call.isTemporary || isOwnObject) && !state_.residents.overlapping(object).empty()) ||
      (!call.list.empty() &&
       !state_.residents.overlapping(AddressRange::of(addressOf(call.list.data()), call.list.size())).empty()))
    throw Error("a temporary lies where the mirror holds an object; call forget() on an object before it is destroyed");

  // All that is held has every member that any kernel names, so that it does not matter which of them reaches it.
  if (state_.view.include(*handle.program)) {
    ++state_.residents.generation;
    if (!state_.residents.unsent.empty() || !state_.residents.untyped.empty()) admit(state_, rootsOnHost(state_));
  }
  const PlacedGraph placed = admit(state_, state_.view.rootsOf(handle, call.kernel.object));
  sendConstants(*handle.program);
  dropOutdated();

  std::list<CachedLaunch> made(1);
  CachedLaunch& launch = made.front();
  launch.root = call.kernel.root;
  launch.handle = handle;
  launch.self = object.start + placed.homes[placed.layout.segmentOf(0)]->shift();
  bool isNew = false;
  traverse(launch);
  const AddressRanges& writes = launch.graph->accesses(isNew).writes;
  if (handle.program->storageUse.readsHostBytes) refuseHostObjectsInBytes(state_, placed.layout, placed.homes);
  launch.parameters.emplace(state_, call, placed, writes);
  if (launch.parameters->empty()) {
    held_[{call.kernel.root, call.kernel.object}] = &launch;
    launches_.splice(launches_.end(), made);
    return launch;
  }
  if (launches_.size() - held_.size() >= mostWithParameters)
    launches_.erase(std::next(launches_.begin(), mostWithParameters - 1));
  launches_.splice(launches_.begin(), made);
  return launch;
}

void LaunchCache::sendConstants(const format::Program& program) {
  for (const std::uint32_t index : program.statics) {
    const format::Static& entry = state_.view.module().catalog().statics[index];
    if (entry.type != format::none || !constants_.insert(index).second) continue;
    std::memcpy(state_.buffer.edit(AddressRange::of(entry.address, entry.bytes.size())), entry.bytes.data(),
                entry.bytes.size());
  }
}

void LaunchCache::traverse(CachedLaunch& launch) {
  withPacking(state_, [&](Packing& packing) { launch.graph.emplace(state_, packing, launch.handle, launch.self); });
}

void LaunchCache::summarize(CachedLaunch& launch) {
  const bool isWorthTraversing = !launch.isDisturbed || launch.graph->blockCount() <= fewBlocks;
  if (launch.isStale && launch.handle.program->effects.isKnown && isWorthTraversing) {
    traverse(launch);
    launch.isStale = false;
    launch.aliasGroup = nullptr;
  }
  launch.isDisturbed = false;

  if (launch.handle.program->storageUse.usesHostBytes() && launch.isStale)
    state_.residents.storage.add({0, ~Address{}});

  static const ReachableGraph::Accesses unknown;
  bool isNew = false;
  launch.accesses = launch.isStale ? &unknown : &launch.graph->accesses(isNew);
  if (isNew) launch.notedAt.reset();
  if (launch.accesses->writesPointers && !launch.aliasGroup) joinAliasGroup(launch);
  launch.guardedRanges = guardedRangesOf(launch);
}

std::vector<format::GuardedRange> LaunchCache::guardedRangesOf(const CachedLaunch& launch) const {
  if (!launch.handle.program->guarded) return {};
  if (!launch.isStale) return launch.graph->guardedRanges();
  // Its pointers may lead anywhere by now.
  std::vector<format::GuardedRange> ranges;
  for (const Address start : state_.residents.partial())
    ranges.push_back({start, state_.residents.atDevice(start)->onDevice().end});
  return ranges;
}

void LaunchCache::joinAliasGroup(CachedLaunch& launch) {
  AddressRanges& group = aliasGroups_.emplace_front(launch.graph->writable());
  launch.aliasGroup = &group;
  for (auto other = std::next(aliasGroups_.begin()); other != aliasGroups_.end();) {
    if (!other->meets(launch.graph->writable())) {
      ++other;
      continue;
    }
    group.add(*other);
    for (CachedLaunch& member : launches_)
      if (member.aliasGroup == &*other) member.aliasGroup = &group;
    other = aliasGroups_.erase(other);
  }
  for (CachedLaunch& member : launches_) member.notedAt.reset();
}

void LaunchCache::noteLaunch(CachedLaunch& launch) {
  const AddressRanges& writes = launch.writes();
  const bool writesPointers = launch.accesses->writesPointers;
  if (launch.notedAt != state_.buffer.exchanges()) {
    for (const AddressRange& part : writes.inside(allAddresses)) {
      state_.residents.written.add(part);
      state_.buffer.invalidate(part);
    }
    // A length in an element is a number to the kernel, but part of the array's shape.
    for (const auto& array : state_.residents.packed())
      if (writes.meets(array->elements()) || (writesPointers && writes.meets(array->allocation)))
        array->mayBeReshaped = true;
    if (launch.accesses->summary.writes.isAnywhere || launch.handle.program->allocates) state_.arenas.invalidate();
    launch.notedAt = state_.buffer.exchanges();
  }
  if (!writesPointers) return;
  for (CachedLaunch& other : launches_) {
    if (other.isDisturbed || !other.graph->shape().meets(writes)) continue;
    if (!other.isStale) other.notedAt.reset();
    other.isStale = other.isDisturbed = true;
  }
}

}  // namespace rhizome::runtime::mirror
