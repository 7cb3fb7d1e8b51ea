#include "runtime/backends/opencl/backend.hpp"

#include <map>

#include "runtime/backends/opencl/program_builder.hpp"
#include "runtime/backends/opencl/stop_flag.hpp"
#include "runtime/backends/opencl/thread_stacks.hpp"
#include "runtime/backends/opencl/transfer_engine.hpp"
#include "runtime/launch/device_context.hpp"

namespace rhizome::runtime::opencl {
namespace {

/// Calls the driver, whose failures become `DriverError`s.
template <class Action>
std::invoke_result_t<Action> onDriver(const DeviceInfo& device, Action action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    throw DriverError(device.name + ": " + failureText(error));
  }
}

class OpenclMemory final : public DeviceMemory {
 public:
  OpenclMemory(const DeviceInfo& device, TransferEngine& engine, std::uint64_t size)
      : device_(device), engine_(engine), size_(size), buffer_(engine.allocate(size)) {}

  /// A device is only ever given memory that it allocated.
  static const cl::Buffer& bufferOf(DeviceMemory& memory) { return static_cast<OpenclMemory&>(memory).buffer_; }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void upload(std::span<const Upload> uploads, std::span<const Stream> streams) override {
    onDriver(device_, [&] { engine_.upload(buffer_, uploads, streams); });
  }
  void download(std::span<const Download> downloads, std::span<const Stream> streams) override {
    onDriver(device_, [&] { engine_.download(buffer_, downloads, streams); });
  }
  void copyTo(AddressRange source, DeviceMemory& target, Address address) override {
    onDriver(device_, [&] { engine_.queue().copy(buffer_, source.start, bufferOf(target), address, source.size()); });
  }
  void zero(AddressRange part) override {
    onDriver(device_, [&] { engine_.queue().zero(buffer_, part.start, part.size()); });
  }

 private:
  const DeviceInfo& device_;
  TransferEngine& engine_;
  std::uint64_t size_;
  cl::Buffer buffer_;
};

class OpenclKernel final : public CompiledKernel {
 public:
  OpenclKernel(const DeviceInfo& device, Queue& queue, OpenclStopFlag& stopFlag, TypeHandle handle,
               const format::Code& built, cl::Kernel kernel)
      : CompiledKernel(built, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(queue.device())),
        device_(device),
        queue_(queue),
        stopFlag_(stopFlag),
        handle_(std::move(handle)),
        kernel_(std::move(kernel)) {}

  void checkGroup(std::size_t items) const override {
    onDriver(device_, [&] { checkThreadStackFits(items, *handle_.program, code, kernel_, device_); });
  }

  void enqueue(DeviceMemory& buffer, std::span<const KernelArgument> arguments, const Wave& wave, const Extent& group,
               bool isFirstWave) override {
    const auto itemsOf = [&](const Extent& groups) {
      return cl::NDRange(groups[0] * group[0], groups[1] * group[1], groups[2] * group[2]);
    };
    onDriver(device_, [&] {
      cl_uint place = 0;
      while (place < (code.takesBufferTwice ? 2U : 1U)) kernel_.setArg(place++, OpenclMemory::bufferOf(buffer));
      for (const KernelArgument& argument : arguments) {
        if (argument.isStopFlag)
          kernel_.setArg(place++, stopFlag_.buffer());
        else
          kernel_.setArg(place++, argument.size, &argument.value);
      }
      lastWave_ = queue_.run(kernel_, itemsOf(wave.firstGroup), itemsOf(wave.groups), itemsOf({1, 1, 1}));
      if (isFirstWave) firstWave_ = lastWave_;
    });
  }

  [[nodiscard]] Progress progress() override {
    return onDriver(device_, [&] { return stopFlag_.progressOf(lastWave_); });
  }

  [[nodiscard]] std::chrono::nanoseconds duration() const override {
    return onDriver(device_, [&] {
      return std::chrono::nanoseconds(lastWave_.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                      firstWave_.getProfilingInfo<CL_PROFILING_COMMAND_START>());
    });
  }

 private:
  const DeviceInfo& device_;
  Queue& queue_;
  OpenclStopFlag& stopFlag_;
  TypeHandle handle_;  ///< Keeps `code` alive, and so its address from being used for another program.
  cl::Kernel kernel_;
  cl::Event firstWave_;
  cl::Event lastWave_;
};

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
      entry.kernel.emplace(info(), engine_.queue(), stopFlag_, kernel, code,
                           builder_.build(*kernel.program, code, switches));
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
