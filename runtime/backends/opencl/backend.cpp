#include "runtime/backends/opencl/backend.hpp"

#include <map>

#include "runtime/backends/opencl/kernel.hpp"
#include "runtime/backends/opencl/memory.hpp"
#include "runtime/backends/opencl/program_builder.hpp"

namespace rhizome::runtime::opencl {
namespace {

class OpenclContext final : public DeviceContext {
 public:
  OpenclContext(const cl::Device& device, const DeviceInfo& description)
      : DeviceContext(description), context_(device), builder_(context_, device, info()), engine_(context_, device) {}

  CompiledKernel& compile(const TypeHandle& kernel, const format::Code& code, format::Switches switches) override {
    std::unique_lock lock(listing_);
    Entry& entry = kernels_[{&code, switches}];
    lock = std::unique_lock(entry.building, std::defer_lock);
    lock.lock();
    if (entry.kernel) return *entry.kernel;
    onDriver(info(), [&] {
      BuildNotice notice(kernel.program->name, info().name);
      cl::Kernel built;
      notice.during([&] { built = builder_.build(*kernel.program, code, switches); });
      entry.kernel.emplace(info(), engine_.queue(), stopFlag_, kernel, code, switches, std::move(built),
                           std::move(notice));
    });
    return *entry.kernel;
  }

  [[nodiscard]] std::unique_ptr<DeviceMemory> allocate(std::uint64_t bytes) override {
    return onDriver(info(), [&] { return std::make_unique<OpenclMemory>(info(), engine_, bytes); });
  }

  void setTiming(bool isWanted) override {
    onDriver(info(), [&] { engine_.queue().setProfiling(isWanted); });
  }

  [[nodiscard]] StopFlag* stopFlag() override {
    return onDriver(info(), [&] { return stopFlag_.works(); }) ? &stopFlag_ : nullptr;
  }

  void finish() override {
    onDriver(info(), [&] { engine_.queue().finish(); });
  }

 private:
  struct Entry {
    std::mutex building;  ///< Other kernels may be built and launched meanwhile.
    std::optional<OpenclKernel> kernel;
  };

  cl::Context context_;
  ProgramBuilder builder_;
  TransferEngine engine_;
  OpenclStopFlag stopFlag_{engine_.queue(), builder_, info()};
  std::mutex listing_;
  std::map<std::pair<const format::Code*, format::Switches>, Entry> kernels_;
};

}  // namespace

std::unique_ptr<detail::Backend> openBackend(const cl::Device& device, const DeviceInfo& info) {
  return onDriver(info, [&] { return std::make_unique<OpenclContext>(device, info); });
}

}  // namespace rhizome::runtime::opencl
