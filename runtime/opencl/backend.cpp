// A launch from start to end: build, serialize, upload, execute, check for a fault, download, update the host.
#include "runtime/opencl/backend.hpp"

#include <fmt/format.h>

#include <mutex>

#include "rhizome/errors.hpp"
#include "runtime/core/stopwatch.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/dispatch.hpp"
#include "runtime/opencl/fault.hpp"
#include "runtime/opencl/heap.hpp"

namespace rhizome::opencl {
namespace {

/// Calls the driver, whose failures become `DeviceError`s.
template <class Action>
std::invoke_result_t<Action> onDriver(const DeviceInfo& device, Action action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    throw DeviceError(fmt::format("{}: {}", device.name, failureText(error)));
  }
}

class OpenclBackend final : public detail::Backend {
 public:
  OpenclBackend(const cl::Device& device, const DeviceInfo& description)
      : Backend(description),
        context_(device),
        queue_(context_, device, CL_QUEUE_PROFILING_ENABLE),
        programs_(context_, device, info()),
        heap_(context_, queue_, info().maxAllocation) {}

  Stats run(const detail::AnyKernel& kernel, const Range& range, const Options& /*options*/) override {
    return onDriver(info(), [&] { return launch(graph::findSubject(kernel.root), kernel.object, range); });
  }

  Extent groupFor(const detail::AnyKernel& kernel, const Range& range) override {
    const graph::Subject subject = graph::findSubject(kernel.root);
    return onDriver(info(),
                    [&] { return chooseGroup(range, *subject.program, info(), programs_.get(subject).maxGroupSize); });
  }

 private:
  Stats launch(const graph::Subject& subject, void* object, const Range& range) {
    Stats stats;
    core::Stopwatch stopwatch;
    BuiltKernel& built = programs_.get(subject);
    stats.build = stopwatch.lap();

    graph::Snapshot snapshot(subject, object);
    const Dispatch dispatch(*subject.program, built, info(), range, snapshot.endAddress());
    checkFits(*subject.program, dispatch.endAddress());
    const auto uploads = snapshot.uploads();
    stats.serialize = stopwatch.lap();

    const std::scoped_lock lock(busy_);
    stopwatch.lap();
    heap_.reserve(dispatch.endAddress());
    stats.bytesToDevice = heap_.write(uploads);
    stats.upload = stopwatch.lap();

    stats.execute = dispatch.run(queue_, heap_.buffer(), {snapshot.selfAddress(), snapshot.selfBytes()});
    throwIfFaulted(subject, range);
    readBack(snapshot, stats);
    return stats;
  }

  void checkFits(const format::Program& program, std::size_t bytes) const {
    if (bytes > info().maxAllocation)
      throw DeviceError(fmt::format("{} needs a buffer of {} bytes ({}), but the largest on {} is {} bytes ({})",
                                    program.name, bytes, core::bytesText(bytes), info().name, info().maxAllocation,
                                    core::bytesText(info().maxAllocation)));
  }

  void throwIfFaulted(const graph::Subject& subject, const Range& range) {
    format::HeapHeader header{};
    const graph::Download download = {format::headerAddress, std::as_writable_bytes(std::span(&header, 1))};
    heap_.read({&download, 1});
    if (header.fault.claimed)
      throw describeFault(header.fault, subject.module->catalog(), *subject.program, range.size());
  }

  void readBack(graph::Snapshot& snapshot, Stats& stats) {
    core::Stopwatch stopwatch;
    stats.bytesFromDevice = heap_.read(snapshot.stagedDownloads());
    stats.download = stopwatch.lap();
    snapshot.prepare();
    stats.deserialize = stopwatch.lap();
    try {
      stats.bytesFromDevice += heap_.read(snapshot.directDownloads());
    } catch (const cl::Error& error) {
      throw DeviceError(fmt::format("{}: {} in the final download, so array contents may be partly updated",
                                    info().name, failureText(error)));
    }
    stats.download += stopwatch.lap();
    snapshot.commit();
    stats.deserialize += stopwatch.lap();
  }

  cl::Context context_;
  cl::CommandQueue queue_;
  ProgramCache programs_;
  std::mutex busy_;  ///< Held by the launch that is using the heap, the queue and its kernel's arguments.
  Heap heap_;
};

}  // namespace

std::unique_ptr<detail::Backend> openBackend(const cl::Device& device, const DeviceInfo& info) {
  return onDriver(info, [&] { return std::make_unique<OpenclBackend>(device, info); });
}

}  // namespace rhizome::opencl
