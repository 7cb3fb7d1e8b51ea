#include "runtime/launch/launch.hpp"

#include "rhizome/detail/steps.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/launch/dispatch.hpp"
#include "runtime/launch/fault.hpp"
#include "runtime/launch/stopper.hpp"
#include "runtime/launch/variant.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime {
namespace {

/// Whether `compiled` has a private heap that is too small, or so large that one group's could pass the cap.
bool outgrowsPrivateHeap(const CompiledKernel& compiled, const LaunchRequest& request) {
  const std::uint64_t items = std::min<std::uint64_t>(request.itemCount(), compiled.maxGroupSize);
  return !compiled.code.withBufferHeap.empty() &&
         (compiled.hasFilledItemHeap || items * compiled.code.privateHeapBytes > request.options.allocationBytes);
}

/// Whether the launch has groups of a given size, which `compiled` does not allow.
bool outgrowsGroupLimit(const CompiledKernel& compiled, const LaunchRequest& request) {
  const std::optional<Extent> group = request.portion ? request.portion->group : request.range.group();
  return group && volume(*group) > compiled.maxGroupSize;
}

/// Replaces `variant` with another if it turns out not to suit the launch.
CompiledKernel& compileVariant(DeviceContext& device, const LaunchRequest& request, Variant& variant) {
  const auto compile = [&] {
    return &compileTuned(device, request.kernel, variant, /*mayBeStopped=*/request.cancellation != nullptr);
  };
  CompiledKernel* compiled = compile();
  // A specialized kernel may need more registers.
  if (outgrowsGroupLimit(*compiled, request)) {
    variant.unspecialize(request.code);
    compiled = compile();
  }
  if (!outgrowsPrivateHeap(*compiled, request)) return *compiled;
  variant.code = &variant.code->withBufferHeap.front();
  return *compile();
}

void sendEnvironment(DeviceBuffer& buffer, Address address, const LaunchRequest& request) {
  const format::ItemStateUse& use = request.kernel.program->itemState;
  if (use.locks) buffer.zero(AddressRange::of(address + format::probeTableOffset, sizeof(format::ProbeTable)));
  if (use.draws() || use.usesClocks)
    buffer.upload(std::array{Upload{address, std::as_bytes(std::span(&request.environment, 1))}});
}

format::Generators generatorsAfter(DeviceBuffer& buffer, Address environment, const LaunchRequest& request) {
  if (!request.kernel.program->itemState.draws()) return request.environment.generators;
  return buffer.downloadValue<format::Generators>(environment + offsetof(format::Environment, generators));
}

/// `withBuilds` is the host's time for the kernel and all builds so far. A kernel starts a moment before the host
/// notices that its build has ended, and that moment must not count twice.
void addExecution(Stats& stats, std::chrono::nanoseconds duration, std::chrono::nanoseconds withBuilds) {
  stats.execute += duration;
  stats.build = std::clamp(withBuilds - duration, std::chrono::nanoseconds::zero(), stats.build);
}

}  // namespace

Completion launch(DeviceContext& device, const LaunchRequest& request, LaunchInput& input,
                  std::unique_lock<std::mutex>& deviceLock, PhaseTimer& timer) try {
  const format::Program& program = *request.kernel.program;
  const detail::Steps* const steps = request.range.steps();
  // An algorithm returns no `Stats`, so only the log or a trace would show its time.
  const bool isTimed = !steps || CallLog::isOn();
  Stopper stopper(device, request.cancellation);
  for (std::optional<ScratchSizes> grown;;) {
    Variant variant = chooseVariant(device, request, input, deviceLock, timer);
    CompiledKernel* compiled = nullptr;
    whileBuilding(deviceLock, request, timer, [&] { compiled = &compileVariant(device, request, variant); });
    timer.stats.derivedArrays = std::ranges::count_if(variant.arrays, &LaunchArray::usesCopies);
    timer.stats.provedChecks = variant.provedChecks;

    stopper.prepare(*variant.code, timer);
    if (stopper.hasBudget()) input.expectRewinds();

    device.setTiming(isTimed);
    ScratchLayout scratch(program, *variant.code, request.options, request.itemCount(),
                          {input.end(), device.info().maxAllocation}, grown.value_or(compiled->scratchSizes),
                          steps ? steps->workingBytes : 0, device.info().type);
    input.placeArena(scratch);
    if (scratch.sizes().itemHeapBytes != 0 &&
        !Dispatch(request, variant, *compiled, device.info(), scratch, stopper).doItemHeapsFit(device.info()))
      scratch.giveUpItemHeaps();
    Dispatch dispatch(request, variant, *compiled, device.info(), scratch, stopper);
    if (program.isSanitized) {
      dispatch.addShadowMemory();
      checkFits(program.name + ", with the shadow memory of SANITIZE,", dispatch.end(), device.info());
    } else {
      checkFits(program.name, dispatch.end(), device.info());
    }
    timer.stats.deviceBytes = dispatch.end();
    DeviceBuffer& buffer = input.prepare(scratch, dispatch.end());
    sendEnvironment(buffer, scratch.environmentAddress(), request);

    timer.enter(Phase::Execute);
    const Instant start = std::chrono::steady_clock::now() - timer.stats.build;
    buffer.copies().noteKernel(variant.arrays, input);
    const bool isWhole = dispatch.start(buffer);
    const format::HeapHeader header = input.await(scratch, variant.mayFail());
    buffer.finish();
    if (isTimed) addExecution(timer.stats, compiled->duration(), std::chrono::steady_clock::now() - start);
    timer.enter(Phase::Deserialize);

    std::string passedCap;
    std::string cancelled = stopper.verdict(header.fault, isWhole, request);
    if (!cancelled.empty()) {
      // Only what was printed is wanted.
    } else if (!header.fault.claimed) {
      compiled->scratchSizes = scratch.sizes();
      if (steps)
        std::copy_n(std::as_bytes(std::span(&header.returned, 1)).begin(), steps->returned.size(),
                    steps->returned.begin());
    } else if (const Fault fault(header.fault, request.kernel, request.range.size());
               fault.kind() == format::Reason::Kind::Stopped) {
      stopper.raiseBudget();
      input.rewind(fault.kind());
      grown = scratch.sizes();
      continue;
    } else if (fault.isOutOfScratch()) {
      compiled->hasFilledItemHeap |= fault.kind() == format::Reason::Kind::ItemHeapFull;
      if (!input.rewind(fault.kind())) passedCap = scratch.grow(fault.kind(), header.fault.values[0]).value_or("");
      grown = scratch.sizes();
      if (passedCap.empty()) continue;
    } else if (constexpr auto full = format::Reason::Kind::OutputFull;
               header.printedBytes > scratch.sizes().outputBytes && !scratch.grow(full, header.printedBytes)) {
      // The item that found the output full was not the first to fail.
      input.rewind(full);
      grown = scratch.sizes();
      continue;
    }
    std::string printed(std::min(header.printedBytes, scratch.sizes().outputBytes), '\0');
    buffer.downloadInto(scratch.outputAddress(), std::as_writable_bytes(std::span(printed)));
    return {header.fault,
            std::move(passedCap),
            std::move(printed),
            scratch.resultArena(),
            dispatch.end(),
            dispatch.group(),
            generatorsAfter(buffer, scratch.environmentAddress(), request),
            scratch.waveAddress(),
            std::move(cancelled)};
  }
} catch (const Cancelled&) {
  if (!deviceLock) input.abandon();
  throw;
}

void takeDevice(std::unique_lock<std::mutex>& deviceLock, const LaunchRequest& request) {
  request.cancellation ? request.cancellation->lock(deviceLock) : deviceLock.lock();
}

void whileBuilding(std::unique_lock<std::mutex>& deviceLock, const LaunchRequest& request, PhaseTimer& timer,
                   const std::function<void()>& build) {
  if (deviceLock) deviceLock.unlock();
  timer.enter(Phase::Build);
  const std::chrono::nanoseconds earlierBuilds = timer.stats.build;
  try {
    build();
  } catch (...) {
    deviceLock.lock();
    throw;
  }
  timer.enter(Phase::Waiting);
  if (request.cancellation) request.cancellation->postpone(timer.stats.build - earlierBuilds);
  takeDevice(deviceLock, request);
  timer.enter(Phase::Upload);
}

DeviceBuffer& UploadedInput::send() {
  if (std::exchange(isSent_, true)) return buffer_;
  buffer_.reserve(end_);
  buffer_.upload(uploads_, streams_);
  for (const AddressRange& part : zeroed_) buffer_.zero(part);
  return buffer_;
}

DeviceBuffer& UploadedInput::prepare(const ScratchLayout& scratch, Address end) {
  buffer_.reserve(end, /*kept=*/isSent_ ? end_ : 0);
  send();
  isSent_ = false;
  if (const Address arena = scratch.arenaAddress(); arena != 0) buffer_.clearArena(arena, scratch.arenaHeader());
  return buffer_;
}

}  // namespace rhizome::runtime
