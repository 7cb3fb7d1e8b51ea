#include "runtime/mirror/launch.hpp"

#include "rhizome/detail/steps.hpp"
#include "runtime/launch/console.hpp"
#include "runtime/launch/environment.hpp"
#include "runtime/launch/fault.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/launch/proof.hpp"
#include "runtime/launch/version.hpp"
#include "runtime/mirror/eviction.hpp"
#include "runtime/mirror/following.hpp"
#include "runtime/mirror/known_blocks.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/unpushed_changes.hpp"

namespace rhizome::runtime::mirror {
namespace {

constexpr AddressRange headerBytes = AddressRange::of(format::headerAddress, sizeof(format::HeapHeader));

bool readsItsObject(const format::Code& code) {
  return std::ranges::count(code.arguments, format::Argument::Kind::Self, &format::Argument::kind) != 0;
}

class ResidentInput final : public LaunchInput {
 public:
  /// `watched` is what the host will look at after the launch.
  ResidentInput(MirrorState& state, LaunchCache& cache, CachedLaunch& cached, const LaunchRequest& request,
                AddressRanges watched)
      : state_(state),
        buffer_(state.buffer),
        cache_(cache),
        cached_(cached),
        request_(request),
        program_(*request.kernel.program),
        watched_(std::move(watched)) {}

  [[nodiscard]] bool mayAccess(AddressRange part) const override {
    return isUntraced() || cached_.graph->mayReach(part);
  }
  [[nodiscard]] bool mayWrite(AddressRange part) const override { return isUntraced() || cached_.writes().meets(part); }
  [[nodiscard]] bool isResident() const override { return true; }
  BufferSpace& space() override { return buffer_; }

  DeviceBuffer& send() override {
    cached_.parameters->sendNumbersIf(inEitherVersion(readsItsObject));
    return buffer_.device();
  }

  [[nodiscard]] Address end() const override {
    return alignUp(guardsAddress() + std::span(cached_.guardedRanges).size_bytes(), 256);
  }

  void placeArena(ScratchLayout& scratch) override {
    if (!program_.allocates) return;
    if (state_.arenas.empty() || std::exchange(needsArena_, false)) {
      const std::uint64_t bytes = scratch.sizes().arenaBytes;
      const std::uint64_t left = state_.device.info().maxAllocation - buffer_.top();
      state_.arenas.open(bytes, std::max(bytes, left / 2), scratch.contendingItems(), state_.residents);
      hasFreshArena_ = true;
    }
    scratch.useArenaAt(state_.arenas.address(), end(), state_.arenas.span());
  }

  void expectRewinds() override { expectsRewinds_ = true; }

  DeviceBuffer& prepare(const ScratchLayout& scratch, Address end) override {
    buffer_.reserve(end);
    const std::span ranges = cached_.guardedRanges;
    if (!ranges.empty()) {
      buffer_.write(format::headerAddress + offsetof(format::HeapHeader, guardedRanges),
                    format::GuardedRanges{guardsAddress(), ranges.size()});
      buffer_.upload(Upload{guardsAddress(), std::as_bytes(ranges)});
    }
    if (program_.allocates) state_.arenas.setCap(request_.options.allocationBytes);
    if (expectsRewinds_ || program_.allocates || program_.prints || inEitherVersion(&format::Code::growsStack) ||
        inEitherVersion(&format::Code::hasItemHeap))
      save();
    if (!scratch.ownArena().empty()) buffer_.device().clearArena(scratch.arenaAddress(), scratch.arenaHeader());
    return send();
  }

  format::HeapHeader await(const ScratchLayout& /*scratch*/, bool mayFail) override {
    cache_.noteLaunch(cached_);
    const detail::Steps* const steps = request_.range.steps();
    if (!mayFail && !program_.prints && (!steps || steps->returned.empty())) {
      if (!watched_.empty()) buffer_.prefetch(watched_.list());
      return {};
    }
    if (program_.allocates) state_.arenas.addUsageCounters(watched_);
    if (watched_.empty()) return buffer_.device(false).downloadValue<format::HeapHeader>(format::headerAddress);
    watched_.add(headerBytes);
    buffer_.invalidate(headerBytes);
    buffer_.prefetch(watched_.list());
    return buffer_.read<format::HeapHeader>(format::headerAddress);
  }

  bool rewind(format::Reason::Kind lack) override {
    buffer_.restore();
    clearHeader(buffer_);
    cache_.noteLaunch(cached_);
    needsArena_ = program_.allocates && lack == format::Reason::Kind::ArenaFull;
    // An arena that earlier launches have filled says nothing of what this one needs.
    return needsArena_ && !hasFreshArena_;
  }

  static void clearHeader(MirrorBuffer& buffer) {
    buffer.write(format::headerAddress, format::HeapHeader{});
    buffer.flush();
  }

 private:
  /// The launch may replace the chosen version with the derived one.
  template <class Test>
  [[nodiscard]] bool inEitherVersion(Test test) const {
    const bool mayDerive = program_.derived && request_.code.premise != format::Premise::None;
    return std::invoke(test, request_.code) || (mayDerive && std::invoke(test, program_.derived->code));
  }

  [[nodiscard]] bool isUntraced() const { return program_.allocates || cached_.accesses->summary.writes.isAnywhere; }
  /// In the block map, the last block also has the granule after its end.
  [[nodiscard]] Address guardsAddress() const { return alignUp(buffer_.top() + (program_.isSanitized ? 1 : 0), 256); }

  void save() {
    AddressRanges parts = cached_.writes();
    if (isUntraced()) parts.add(state_.arenas.used());
    buffer_.save(parts);
  }

  MirrorState& state_;
  MirrorBuffer& buffer_;
  LaunchCache& cache_;
  CachedLaunch& cached_;
  const LaunchRequest& request_;
  const format::Program& program_;
  AddressRanges watched_;
  bool hasFreshArena_ = false;
  bool needsArena_ = false;
  bool expectsRewinds_ = false;
};

/// A temporary closure that owns memory is held only for its launch.
void forgetIfTemporary(MirrorState& state, const TypeHandle& kernel, const detail::MirroredKernel& call) {
  if (call.isClosure && call.form == detail::MirroredKernel::Form::One && call.isTemporary)
    forget(state, rootsOf(kernel.module->plans(nullptr), kernel.type, call.kernel.object).front());
}

/// If it throws `Conflict`, the launch has been given up, and the mirror is sound.
void sanitizeHeldData(MirrorState& state, LaunchCache& cache, const CachedLaunch& cached,
                      const detail::MirroredKernel& call) try {
  refuseUnpushedChanges(state, cached);
} catch (const Conflict&) {
  if (cached.parameters->empty()) forgetIfTemporary(state, cached.handle, call);
  cache.dropOutdated();
  throw;
}

/// Nothing may be left for a later call to write to a closure, or to the variables that it refers to.
void finishLaunch(MirrorState& state, CachedLaunch& cached, const detail::MirroredKernel& call) try {
  const bool isClosure = call.isClosure && call.form == detail::MirroredKernel::Form::One;
  const bool wasHeld = cached.parameters->empty();
  const bool hasKernelChanged = cached.parameters->holdIfChanged();
  if (cached.captures) cached.captures->finish(hasKernelChanged);
  if (isClosure && hasKernelChanged) {
    for (const auto& [object, name] : capturesInside(state.view.rootsOf(cached.handle, call.kernel.object).front())) {
      startFollowing(state, object, name, /*isJustSent=*/true);
      returnToHost(state, object.bytes());
    }
  }
  if (wasHeld) forgetIfTemporary(state, cached.handle, call);
} catch (const Conflict& conflict) {
  throw GraphError(conflict.what());  // The kernel has run, so the mirror is not as it was.
}

}  // namespace

void launchResident(MirrorState& state, LaunchCache& cache, std::unique_lock<std::mutex>& deviceLock,
                    const detail::MirroredKernel& call, const Range& range, const Options& options,
                    Cancellation& cancellation) {
  PhaseTimer& timer = state.buffer.timer;
  CachedLaunch& cached = cache.prepare(call);
  if (state.record) sanitizeHeldData(state, cache, cached, call);
  const format::Program& program = *cached.handle.program;
  const AccessSummary& accesses = cached.accesses->summary;
  if (accesses.hasNoOverlap && state.buffer.hasWaitingUploads())
    for (const AddressRange& filled : filledMemory(program.proof, accesses.inputs, range))
      state.buffer.skipUpload(filled);
  AddressRanges watched;
  cached.parameters->watch(call, cached.writes(), watched);
  if (cached.captures) cached.captures->watch(cached.writes(), watched);

  timer.enter(Phase::Build);
  const format::Code& code = chooseVersion(program, accesses, range, !cached.guardedRanges.empty(), options);
  timer.stats.version = numberOfVersion(program, code);
  state.buffer.freeDroppedCopies();

  HostEnvironment environment(program.itemState);
  const std::vector<KnownBlock> blocks = knownBlocksOf(state, cached);
  const LaunchRequest request{cached.handle,
                              code,
                              range,
                              options,
                              cached.self,
                              accesses.inputs,
                              accesses.arrays,
                              blocks,
                              environment.start(),
                              cancellation.ifPossible()};
  ResidentInput input(state, cache, cached, request, std::move(watched));
  const Completion completion = launch(state.device, request, input, deviceLock, timer);
  printOutput({&completion.printed, 1});
  if (!completion.cancelled.empty()) throw Cancelled(completion.cancelled);
  if (completion.fault.claimed) {
    const Fault fault(completion.fault, cached.handle, range.size());
    if (!completion.passedCap.empty()) throw fault.saying(completion.passedCap);
    state.buffer.invalidate(allAddresses);
    fault.raise(MirrorView(state), completion, std::bind_front(&ReachableGraph::pathTo, &*cached.graph));
  }
  if (!completion.printed.empty()) ResidentInput::clearHeader(state.buffer);
  environment.commit(completion.generators);
  finishLaunch(state, cached, call);
  cache.dropOutdated();
}

}  // namespace rhizome::runtime::mirror
