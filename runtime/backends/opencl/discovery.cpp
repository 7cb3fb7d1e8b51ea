// Asks the ICD loader what is installed. A platform or device that fails is left out, and the others keep their
// indices.

#include <csignal>
#include <iterator>
#include <map>
#include <mutex>
#include <sstream>

#include "rhizome/errors.hpp"
#include "runtime/backends/opencl/backend.hpp"
#include "runtime/backends/opencl/driver_libraries.hpp"
#include "runtime/backends/opencl/thread_stacks.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::runtime::opencl {
namespace {

/// PoCL installs a process-wide handler that would make the host program's own divisions by zero pass in silence.
class KeepDivisionSignal {
 public:
  KeepDivisionSignal() { sigaction(SIGFPE, nullptr, &action_); }
  KeepDivisionSignal(const KeepDivisionSignal&) = delete;
  KeepDivisionSignal& operator=(const KeepDivisionSignal&) = delete;
  ~KeepDivisionSignal() { sigaction(SIGFPE, &action_, nullptr); }

 private:
  struct sigaction action_{};
};

std::vector<std::string> splitWords(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

DeviceType deviceTypeOf(cl_device_type bits) {
  // A simulator claims every type at once, and must not outrank real hardware.
  if (bits & CL_DEVICE_TYPE_CPU) return DeviceType::Cpu;
  return bits & CL_DEVICE_TYPE_GPU ? DeviceType::Gpu : DeviceType::Accelerator;
}

DeviceInfo describeDevice(const cl::Device& device, const std::string& platform, const std::string& selector) {
  const auto extent = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  return {.name = device.getInfo<CL_DEVICE_NAME>(),
          .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
          .platform = platform,
          .type = deviceTypeOf(device.getInfo<CL_DEVICE_TYPE>()),
          .selector = selector,
          .version = device.getInfo<CL_DEVICE_VERSION>(),
          .driverVersion = device.getInfo<CL_DRIVER_VERSION>(),
          .extensions = splitWords(device.getInfo<CL_DEVICE_EXTENSIONS>()),
          .computeUnits = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
          .clockMegahertz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
          .globalMemory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          .sharedMemory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
          .maxAllocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
          .maxGroupSize = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
          .maxGroupExtent = {extent.at(0), extent.at(1), extent.at(2)},
          .preferredFloatWidth = device.getInfo<CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT>(),
          .preferredDoubleWidth = device.getInfo<CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE>()};
}

bool isTooOld(const std::string& version) {
  return version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1");
}

/// Why OpenCL allows a device to be of no use here; empty if it is fit.
std::string_view unfitness(const cl::Device& device) {
  if (!device.getInfo<CL_DEVICE_AVAILABLE>()) return "it is unavailable";
  if (!device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>()) return "it has no compiler";
  if (isTooOld(device.getInfo<CL_DEVICE_VERSION>())) return "it is older than OpenCL 1.2";
  if (device.getInfo<CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS>() < 3) return "it has fewer than three dimensions";
  const bool isEmbedded = device.getInfo<CL_DEVICE_PROFILE>() != "FULL_PROFILE";
  if (isEmbedded && device.getInfo<CL_DEVICE_EXTENSIONS>().find("cles_khr_int64") == std::string::npos)
    return "it has no 64-bit integers";
  return "";
}

/// Runs one query of the drivers, and turns its failure into a warning.
template <class Query>
void skipOnFailure(const std::string& what, Query query) {
  try {
    query();
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR)  // That only means "none".
      logger().warn("skipping {}: {}", what, failureText(error));
  }
}

class Inventory {
 public:
  /// Never destroyed: drivers unload before static destructors run, and releasing their objects then crashes.
  static Inventory& instance() {
    static auto* const inventory = new Inventory;
    return *inventory;
  }

  const std::vector<PlatformInfo>& platforms() const { return platforms_; }

  detail::Backend& backendOf(const DeviceInfo& info) {
    const std::scoped_lock lock(mutex_);
    Slot& slot = slots_.at(info.selector);
    if (!slot.backend) {
      const LargeThreadStacks stacks;
      slot.backend = openBackend(slot.device, info);
    }
    return *slot.backend;
  }

 private:
  struct Slot {
    cl::Device device;
    std::unique_ptr<detail::Backend> backend;
  };

  Inventory() {
    const KeepDivisionSignal keep;
    const LargeThreadStacks stacks;
    const std::set<std::string> libraries = driverLibraries();
    std::vector<cl::Platform> found;
    skipOnFailure("every OpenCL platform", [&] { cl::Platform::get(&found); });
    warnOfUnloadable(libraries);
    for (std::size_t index = 0; index < found.size(); ++index)
      skipOnFailure(fmt::format("OpenCL platform {}", index), [&] { addPlatform(found[index], index); });
  }

  void addPlatform(const cl::Platform& platform, std::size_t index) {
    PlatformInfo& info =
        platforms_.emplace_back(PlatformInfo{.name = platform.getInfo<CL_PLATFORM_NAME>(),
                                             .vendor = platform.getInfo<CL_PLATFORM_VENDOR>(),
                                             .profile = platform.getInfo<CL_PLATFORM_PROFILE>(),
                                             .version = platform.getInfo<CL_PLATFORM_VERSION>(),
                                             .extensions = splitWords(platform.getInfo<CL_PLATFORM_EXTENSIONS>()),
                                             .index = index,
                                             .devices = {}});
    // The bindings would call functions that such a driver lacks.
    if (isTooOld(info.version))
      return logger().warn("skipping OpenCL platform {}: {} is older than OpenCL 1.2", index, info.name);
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (devices.empty()) logger().warn("skipping OpenCL platform {}: {} has no device", index, info.name);
    for (std::size_t place = 0; place < devices.size(); ++place) {
      const std::string selector = fmt::format("{}:{}", index, place);
      skipOnFailure("OpenCL device " + selector, [&] { addDevice(devices[place], selector, info); });
    }
  }

  void addDevice(const cl::Device& device, const std::string& selector, PlatformInfo& platform) {
    if (const std::string_view reason = unfitness(device); !reason.empty())
      return logger().warn("skipping OpenCL device {}: {}", selector, reason);
    platform.devices.push_back(describeDevice(device, platform.name, selector));
    slots_[selector].device = device;
  }

  std::vector<PlatformInfo> platforms_;
  std::mutex mutex_;
  std::map<std::string, Slot> slots_;  ///< By selector.
};

}  // namespace

detail::Backend& backendOf(const DeviceInfo& device) { return Inventory::instance().backendOf(device); }

}  // namespace rhizome::runtime::opencl

namespace rhizome {

std::vector<PlatformInfo> listPlatforms() { return runtime::opencl::Inventory::instance().platforms(); }

std::vector<DeviceInfo> listDevices() {
  std::vector<DeviceInfo> devices;
  for (const PlatformInfo& platform : runtime::opencl::Inventory::instance().platforms())
    devices.insert(devices.end(), platform.devices.begin(), platform.devices.end());
  return devices;
}

}  // namespace rhizome
