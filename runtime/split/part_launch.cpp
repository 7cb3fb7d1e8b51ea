// One part of a split launch, on the device that was given it.
#include "runtime/marshal/kernel_block.hpp"
#include "runtime/split/delta.hpp"

namespace rhizome::runtime::split {
namespace {

/// What may have changed, the marks for that, and the blocks that the kernel made.
std::vector<AddressRange> rangesToCompare(const PartRequest& request, const Completion& completion,
                                          BufferSource& buffer) {
  std::vector<AddressRange> ranges = request.wanted;
  for (const AddressRange& part : request.wanted)
    appendRange(ranges, part.within(request.marked).movedBy(request.end - request.marked.start));
  if (completion.arena.empty()) return ranges;
  ranges.push_back(AddressRange::of(completion.arena.start, sizeof(format::ArenaHeader)));
  std::ranges::copy(usedPartsOfArena(buffer, completion.arena.start), std::back_inserter(ranges));
  return ranges;
}

}  // namespace

Delta launchPart(const Device& handle, const TypeHandle& kernel, const Task& task) try {
  const PartRequest& request = task.request;
  DeviceContext& device = *handle.backend().context();
  Cancellation cancellation(request.options, kernel.program->name, task.isStopRequested);
  cancellation.postpone(-request.elapsed);
  PhaseTimer timer(Phase::Build);
  timer.stats.version = request.version;
  const format::Code& code =
      request.isGuarded ? kernel.program->guarded.value() : kernel.program->versions.at(request.version);

  std::unique_lock deviceLock(device.mutex(), std::defer_lock);
  DeviceBuffer buffer(device, timer, DeviceBuffer::Lifetime::OneLaunch);
  std::vector<AddressRange> zeroed = request.zeroed;
  if (!request.marked.empty()) zeroed.push_back(AddressRange::of(request.end, request.marked.size()));
  UploadedInput input(buffer, request.end + alignUp(request.marked.size(), 256), task.uploads, {}, std::move(zeroed));
  const Range range(request.size[0], request.size[1], request.size[2]);
  Delta delta;
  delta.completion = launch(device,
                            {kernel, code, range, request.options, request.self, request.inputs, request.arrays,
                             request.blocks, request.environment, cancellation.ifPossible(), &request.portion,
                             request.marked, request.end, &request.hostStreams},
                            input, deviceLock, timer);
  if (delta.completion.cancelled.empty())
    recordDelta(buffer, rangesToCompare(request, delta.completion, buffer), task.uploads, delta);
  delta.stats = timer.finish();
  return delta;
} catch (const Cancelled& stop) {
  // What the other parts have printed must not be lost.
  Delta delta;
  delta.completion.cancelled = stop.what();
  return delta;
}

}  // namespace rhizome::runtime::split
