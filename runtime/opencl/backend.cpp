// An OpenCL device: its context, its programs and its buffer, which launches take in turn.
#include "runtime/opencl/backend.hpp"

#include <fmt/format.h>

#include <mutex>

#include "rhizome/errors.hpp"
#include "runtime/core/stopwatch.hpp"
#include "runtime/opencl/launch.hpp"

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

  detail::Launched run(const detail::AnyKernel& kernel, const Range& range, const Options& options) override {
    return onDriver(info(), [&] {
      const graph::Subject subject = graph::findSubject(kernel.root);
      core::Stopwatch stopwatch;
      BuiltKernel& built = programs_.get(subject);
      const std::chrono::nanoseconds buildTime = stopwatch.lap();
      Launch launch(subject, built, info(), kernel.object, range, options);
      const std::scoped_lock lock(busy_);
      detail::Launched launched = std::move(launch).run(heap_, queue_);
      launched.stats.build = buildTime;
      return launched;
    });
  }

 private:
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
