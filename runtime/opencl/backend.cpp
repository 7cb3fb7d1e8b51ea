// An OpenCL device: its context, its programs and its buffer, which launches take in turn.
#include "runtime/opencl/backend.hpp"

#include <mutex>
#include <set>

#include "runtime/opencl/launch.hpp"

namespace rhizome::opencl {
namespace {

class OpenclBackend final : public detail::Backend {
 public:
  OpenclBackend(const cl::Device& device, const DeviceInfo& description)
      : Backend(description),
        context_(device),
        programs_(context_, device, info()),
        courier_(context_, device),
        heap_(courier_, info().maxAllocation) {}

  detail::Launched run(const detail::AnyKernel& kernel, const Range& range, const Options& options) override {
    return onDriver(info(), [&] {
      const graph::Subject subject = graph::findSubject(kernel.root);
      if (mayPackRows(*subject.program)) {
        if (auto launched = launch(subject, kernel, range, options, graph::Rows::Packed)) return *std::move(launched);
        const std::scoped_lock lock(noting_);
        reshapers_.insert(subject.program);
      }
      return launch(subject, kernel, range, options, graph::Rows::Apart).value();
    });
  }

  Workbench workbench() { return {info(), programs_, courier_, busy_, heap_}; }

 private:
  std::optional<detail::Launched> launch(const graph::Subject& subject, const detail::AnyKernel& kernel,
                                         const Range& range, const Options& options, graph::Rows rows) {
    Launch launch(subject, programs_, info(), kernel.object, range, options, rows);
    return workbench().withHeap([&] { return std::move(launch).run(heap_); });
  }

  /// Packed rows cannot be freed one by one, and a launch that must be repeated should not have printed.
  bool mayPackRows(const format::Program& program) {
    const std::scoped_lock lock(noting_);
    if (program.storageUse.readsHostBytes || program.storageUse.writes()) return false;  // Rows are not searched.
    return !program.allocates && !program.prints && !reshapers_.contains(&program);
  }

  cl::Context context_;
  ProgramCache programs_;
  std::mutex busy_;  ///< Held by the launch that is using the heap, the queue and its kernel's arguments.
  Courier courier_;
  Heap heap_;
  std::mutex noting_;
  std::set<const format::Program*> reshapers_;  ///< Those that have had to run again with their rows apart.
};

}  // namespace

std::unique_ptr<detail::Backend> openBackend(const cl::Device& device, const DeviceInfo& info) {
  return onDriver(info, [&] { return std::make_unique<OpenclBackend>(device, info); });
}

DeviceError finalDownloadError(const DeviceInfo& device, const cl::Error& error) {
  return DeviceError(device.name + ": " + failureText(error) +
                     " in the final download, so array contents may be partly updated");
}

Workbench workbenchOf(detail::Backend& backend) { return dynamic_cast<OpenclBackend&>(backend).workbench(); }

}  // namespace rhizome::opencl
