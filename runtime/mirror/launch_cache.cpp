#include "runtime/mirror/launch_cache.hpp"

#include "rhizome/errors.hpp"
#include "runtime/mirror/algorithm_ranges.hpp"
#include "runtime/mirror/dangling_pointers.hpp"
#include "runtime/mirror/eviction.hpp"
#include "runtime/mirror/following.hpp"
#include "runtime/mirror/freed_blocks.hpp"
#include "runtime/mirror/headers.hpp"

namespace rhizome::runtime::mirror {
namespace {

constexpr std::size_t mostWithParameters = 256;
/// A graph of up to so many blocks is worth traversing again before every launch, if kernels keep changing its
/// pointers.
constexpr std::size_t fewBlocks = 64;

/// A held closure is a variable too, since another may take its place unannounced. So is a kernel that lies in one.
void addKernelItself(const Layout& layout, std::vector<Capture>& captures) {
  const std::vector<Capture> own = capturesInside(layout.regions()[0]);
  captures.insert(captures.begin(), own.begin(), own.end());
}

}  // namespace

CachedLaunch& LaunchCache::prepare(const detail::MirroredKernel& call) {
  sweepFreed(state_);
  if (call.range.root) {
    // The container's elements are sent with the members that the kernel names.
    widenView(findType(call.kernel.root));
    followRange(state_, call.range);
  }
  dropOutdated();
  CachedLaunch* const found = find(call);
  CachedLaunch& launch = found ? *found : add(call);
  summarize(launch);
  return launch;
}

void LaunchCache::dropOutdated() {
  if (!launches_.empty() && !launches_.front().parameters->areReusable()) launches_.pop_front();
  if (generation_ == state_.residents.generation) return noteReseated();
  state_.residents.reseated = {};
  generation_ = state_.residents.generation;
  held_.clear();
  launches_.clear();
  aliasGroups_.clear();
}

/// A launch that does not look at a reseated container itself would go on using its old block.
void LaunchCache::noteReseated() {
  if (state_.residents.reseated.empty()) return;
  const std::vector<AddressRange> links = std::exchange(state_.residents.reseated, {}).list();
  launches_.remove_if([&](CachedLaunch& launch) {
    bool isCovered = true;
    launch.isReseated = launch.isReseated || launch.isStale;
    for (const AddressRange& link : links) {
      if (!launch.graph->shape().meets(link)) continue;
      launch.isReseated = true;
      isCovered = isCovered && launch.captures && launch.captures->covers(link);
    }
    if (!isCovered) std::erase_if(held_, [&](const auto& entry) { return entry.second == &launch; });
    return !isCovered;
  });
}

CachedLaunch* LaunchCache::find(const detail::MirroredKernel& call) {
  if (state_.residents.holding(AddressRange::of(addressOf(call.kernel.object), 1))) {
    const auto found = held_.find({call.kernel.root, call.kernel.object});
    return found != held_.end() && !call.isTemporary && follow(*found->second) ? found->second : nullptr;
  }
  for (auto next = launches_.begin(); next != launches_.end() && !next->parameters->empty(); ++next) {
    if (next->root != call.kernel.root || !next->parameters->fit(call)) continue;
    if (next->handle.program->storageUse.readsHostBytes) return nullptr;  // Its new bytes must be searched.
    if (!follow(*next)) {
      if (generation_ != state_.residents.generation) return nullptr;
      continue;
    }
    launches_.splice(launches_.begin(), launches_, next);
    next->parameters->refresh(call);
    return &*next;
  }
  return nullptr;
}

bool LaunchCache::follow(CachedLaunch& launch) {
  if ((launch.captures && !launch.captures->follow()) || generation_ != state_.residents.generation) return false;
  if (!launch.isReseated && state_.residents.reseated.empty()) return true;
  for (const AddressRange& link : state_.residents.reseated.list())
    if (launch.graph->shape().meets(link) && !(launch.captures && launch.captures->covers(link))) return false;
  noteReseated();
  try {
    traverse(launch);
  } catch (const GraphError&) {
    ++state_.residents.generation;  // The new blocks lack something, which only a search of the host's objects finds.
    return false;
  }
  return true;
}

void LaunchCache::makeRoomFor(const detail::MirroredKernel& call, const TypeHandle& handle) {
  ResidencyMap& residents = state_.residents;
  const format::Catalog& catalog = handle.module->catalog();
  const AddressRange object = AddressRange::of(addressOf(call.kernel.object), catalog.types[handle.type].size);
  const bool isNew = call.isTemporary || call.form != detail::MirroredKernel::Form::One;
  // An earlier variable in its place must not make a held object of a kernel that is only parameters.
  const auto isSpent = [&](const Variable* variable) {
    const Resident& home = *residents.holding(variable->bytes);
    return variable->type != handle.type && home.onHost() == variable->bytes && !variable->bytes.contains(object);
  };
  const Variables::List variables = residents.variables.overlapping(object);
  if (isNew || std::ranges::all_of(variables, isSpent)) dropVariablesIn(state_, object);

  const auto isInTheWay = [&](const Resident* resident) {
    return !call.isClosure ||
           !residents.hostOnly.contains(resident->onHost().within(object).movedBy(resident->shift()));
  };
  if ((isNew && std::ranges::any_of(residents.overlapping(object), isInTheWay)) ||
      (!call.list.empty() &&
       !residents.overlapping(AddressRange::of(addressOf(call.list.data()), call.list.size())).empty()))
    throw Error("a temporary lies where the mirror holds an object; call forget() on an object before it is destroyed");
}

PlacedGraph LaunchCache::admitKernel(const detail::MirroredKernel& call, const TypeHandle& handle,
                                     std::vector<Capture>& captures) {
  TypeHandle narrowed = widenView(handle);
  std::vector<Region> roots = state_.view.rootsOf(narrowed, call.kernel.object);
  const auto widen = [&]() -> std::optional<std::span<const Region>> {
    if (state_.view.narrowed(handle).program == narrowed.program) return std::nullopt;
    narrowed = widenView(handle);
    return roots = state_.view.rootsOf(narrowed, call.kernel.object);
  };
  std::optional<PlacedGraph> placed(admit(state_, roots, call.isAlgorithm, widen));
  const Layout* layout = &placed->layout;
  const auto isParameters = [&](std::uint32_t region) {
    const Region& kernel = layout->regions()[region];
    return (placed->isNew[layout->segmentOf(region)] ||
            !state_.residents.variables.overlapping(kernel.bytes()).empty()) &&
           !ownsMemory(handle.module->catalog(), kernel.plan->typeId);
  };
  if (!call.isClosure && !std::ranges::all_of(kernelRegions(call.form, layout->regions()), isParameters))
    return *std::move(placed);

  // An object that was held before it was a variable may have changed since it was sent.
  for (AddressRanges sent;; layout = &placed->layout) {
    for (std::size_t index = 0; index < layout->segments().size(); ++index) {
      const AddressRange bytes = layout->segments()[index].bytes();
      if (placed->isNew[index] && !isBlock(layout->segments()[index].ownership)) sent.add(bytes);
      if (!bytes.empty() && sent.contains(bytes)) placed->isNew[index] = true;
    }
    captures = findCaptures(state_, call, *placed);
    if (!placed->isNew[layout->segmentOf(0)] && !call.isTemporary) addKernelItself(*layout, captures);
    HostChange change = HostChange::None;
    try {
      for (const auto& [object, name] : captures) {
        if (placed->isNew[layout->find(object.address)]) continue;
        startFollowing(state_, object, name, /*isJustSent=*/false);
        change = std::max(change, followHost(state_, object.bytes()));
        if (change > HostChange::Numbers) break;
      }
      if (change <= HostChange::Numbers) return *std::move(placed);
      placed.emplace(admit(state_, roots, /*isAlgorithm=*/false, widen));
    } catch (const Conflict& conflict) {
      throw GraphError(conflict.what());  // The kernel object is held by now, so the mirror is not as it was.
    }
  }
}

/// All that is held has every member that any kernel names, so that it does not matter which of them reaches it.
TypeHandle LaunchCache::widenView(const TypeHandle& kernel) {
  requireSameModule(state_, kernel);
  TypeHandle handle = state_.view.narrowed(kernel);
  if (state_.view.includes(*handle.program)) return handle;
  const std::vector<format::TargetId>& made = handle.program->madeTargets;
  if (state_.view.addTargets({made.begin(), made.end()})) ++state_.residents.generation;
  if (state_.view.hasPlans()) sweepExpired(state_);
  if (mayStorePointers(*handle.program)) addHeaders(state_);
  const bool isWider = state_.view.include(*handle.program);
  for (const auto& array : std::vector(state_.residents.packed()))
    if (!array->isCompleteIn(state_.plans()) || (state_.view.mayFree() && array->rows.facts().hasUnownedRows))
      state_.residents.unpack(*array);
  if (!isWider) return handle;
  ++state_.residents.generation;
  if (!state_.residents.unsent.empty() || !state_.residents.untyped.empty()) admit(state_, lastingRoots(state_));
  return handle;
}

CachedLaunch& LaunchCache::add(const detail::MirroredKernel& call) {
  const TypeHandle handle = findType(call.kernel.root);
  requireSameModule(state_, handle);
  if (state_.view.hasPlans()) sweepExpired(state_);
  makeRoomFor(call, handle);
  if (state_.record) refuseDanglingPointers(state_, handle, call.kernel.object);

  std::vector<Capture> captures;
  const PlacedGraph placed = admitKernel(call, handle, captures);
  sendConstants(*handle.program);
  dropOutdated();

  std::list<CachedLaunch> made(1);
  CachedLaunch& launch = made.front();
  launch.root = call.kernel.root;
  launch.handle = handle;
  launch.self = addressOf(call.kernel.object) + placed.homes[placed.layout.segmentOf(0)]->shift();
  bool isNew = false;
  traverse(launch);
  const ReachableGraph::Accesses& accesses = launch.graph->accesses(isNew);
  if (handle.program->storageUse.readsHostBytes) refuseHostObjectsInBytes(state_, placed.layout, placed.homes);
  launch.parameters.emplace(state_, call, placed, accesses.writes);
  const bool isHeld = launch.parameters->empty();
  const bool isNewObject = placed.isNew[placed.layout.segmentOf(0)];
  if (isHeld && isNewObject && call.isClosure && !call.isTemporary) addKernelItself(placed.layout, captures);
  if (!isHeld || call.isClosure || (!isNewObject && !captures.empty()))
    launch.captures.emplace(state_, call, std::move(captures), placed, accesses, isHeld);
  if (isHeld) {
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
  const TypeHandle kernel = state_.view.narrowed(launch.handle);
  withPacking(state_, [&](Packing& packing) { launch.graph.emplace(state_, packing, kernel, launch.self); });
  launch.isStale = launch.isReseated = false;
  launch.aliasGroup = nullptr;
}

void LaunchCache::summarize(CachedLaunch& launch) {
  const bool isWorthTraversing = !launch.isDisturbed || launch.graph->blockCount() <= fewBlocks;
  if (launch.isStale && launch.handle.program->effects.isKnown && isWorthTraversing) traverse(launch);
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
    // A length is a number to the kernel, but part of the shape.
    for (const auto& array : state_.residents.packed())
      if (writes.meets(array->holder()) ||
          ((writesPointers || array->rows.facts().hasSelectors) && writes.meets(array->allocation)))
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
