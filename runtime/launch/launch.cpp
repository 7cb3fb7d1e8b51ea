#include "runtime/launch/launch.hpp"

#include <cstdio>

#include "rhizome/detail/steps.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/launch/dispatch.hpp"
#include "runtime/launch/fault.hpp"

namespace rhizome::runtime {

Completion launch(DeviceContext& device, const LaunchRequest& request, LaunchInput& input, PhaseTimer& timer) {
  const format::Program& program = *request.kernel.program;
  const std::uint64_t items = request.portion ? request.portion->itemCount() : request.range.itemCount();
  const detail::Steps* const steps = request.range.steps();
  // An algorithm returns no `Stats`, so only the log or a trace would show its time.
  const bool isTimed = !steps || CallLog::isOn();
  device.setTiming(isTimed);
  for (ScratchSizes sizes = request.compiled.scratchSizes;;) {
    timer.enter(Phase::Upload);
    ScratchLayout scratch(program, request.compiled.code, request.options, items,
                          {input.end(), device.info().maxAllocation}, sizes, steps ? steps->workingBytes : 0);
    input.placeArena(scratch);
    const Dispatch dispatch(request, device.info(), scratch);
    checkFits(program.name, dispatch.end(), device.info());
    DeviceBuffer& buffer = input.prepare(scratch, dispatch.end());

    timer.enter(Phase::Execute);
    dispatch.start(buffer);
    const format::HeapHeader header = input.await(scratch);
    buffer.finish();
    if (isTimed) timer.stats.execute += request.compiled.duration();
    timer.enter(Phase::Deserialize);

    if (!header.fault.claimed) {
      request.compiled.scratchSizes = scratch.sizes();
      if (steps)
        std::copy_n(std::as_bytes(std::span(&header.returned, 1)).begin(), steps->returned.size(),
                    steps->returned.begin());
    } else if (const Fault fault(header.fault, request.kernel, request.range.size()); fault.isOutOfScratch()) {
      if (!input.rewind(fault.kind()))
        if (const auto refusal = scratch.grow(fault.kind(), header.fault.values[0])) throw fault.saying(*refusal);
      sizes = scratch.sizes();
      continue;
    }
    std::string printed(std::min(header.printedBytes, scratch.sizes().outputBytes), '\0');
    buffer.downloadInto(scratch.outputAddress(), std::as_writable_bytes(std::span(printed)));
    return {header.fault, std::move(printed), scratch.ownArena(), dispatch.end(), dispatch.group()};
  }
}

DeviceBuffer& UploadedInput::prepare(const ScratchLayout& scratch, Address end) {
  buffer_.reserve(end);
  buffer_.upload(uploads_, streams_);
  for (const AddressRange& part : zeroed_) buffer_.use([&](DeviceMemory& memory) { memory.zero(part); });
  if (const Address arena = scratch.arenaAddress(); arena != 0) buffer_.clearArena(arena, scratch.arenaHeader());
  return buffer_;
}

void printOutput(std::string_view printed) {
  if (!printed.empty()) std::fwrite(printed.data(), 1, printed.size(), stdout);
}

}  // namespace rhizome::runtime
