// Matches selectors against the list of devices.
#include "runtime/launch/device_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <sstream>
#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/support/text.hpp"

namespace rhizome::runtime {
namespace {

using DeviceFilter = std::function<bool(const DeviceInfo&)>;

std::pair<bool, std::uint64_t> speedRank(const DeviceInfo& device) {
  return {device.type == DeviceType::Gpu, std::uint64_t{device.computeUnits} * device.clockMegahertz};
}

const DeviceInfo* fastestWhere(std::span<const DeviceInfo> devices, const DeviceFilter& accepts) {
  const DeviceInfo* fastest = nullptr;
  for (const DeviceInfo& device : devices)
    if (accepts(device) && (!fastest || speedRank(device) > speedRank(*fastest))) fastest = &device;
  return fastest;
}

std::optional<std::size_t> parseIndex(std::string_view text) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return index;
}

const DeviceInfo* findByIndices(std::span<const DeviceInfo> devices, std::size_t platform,
                                std::optional<std::size_t> index) {
  const std::string prefix = fmt::format("{}:", platform);
  return fastestWhere(devices, [&](const DeviceInfo& device) {
    return index ? device.selector == prefix + std::to_string(*index) : device.selector.starts_with(prefix);
  });
}

const DeviceInfo* findBySelector(std::span<const DeviceInfo> devices, const std::string& selector) {
  if (selector.empty()) return nullptr;
  for (const DeviceType type : {DeviceType::Gpu, DeviceType::Cpu, DeviceType::Accelerator})
    if (selector == toString(type))
      return fastestWhere(devices, [&](const DeviceInfo& device) { return device.type == type; });

  if (const auto colon = selector.find(':'); colon != std::string::npos) {
    const auto platform = parseIndex(selector.substr(0, colon));
    const auto index = parseIndex(selector.substr(colon + 1));
    if (platform && index) return findByIndices(devices, *platform, index);
  }

  // One device's whole name may be part of another's.
  const auto isNamed = [&](const DeviceInfo& device) { return lowerCase(device.name) == selector; };
  if (const DeviceInfo* named = fastestWhere(devices, isNamed)) return named;
  return fastestWhere(
      devices, [&](const DeviceInfo& device) { return lowerCase(device.name).find(selector) != std::string::npos; });
}

[[noreturn]] void rejectChoice(std::span<const DeviceInfo> devices, const std::string& problem) {
  std::ostringstream message;
  message << problem;
  if (devices.empty())
    message << "; there is no OpenCL device. Install a GPU's OpenCL driver, or pocl-opencl-icd for the CPU";
  else
    message << "; the OpenCL devices are:";
  for (const DeviceInfo& device : devices) message << "\n  " << device.selector << "  " << device;
  throw DeviceError(message.str());
}

}  // namespace

const DeviceInfo* fastestDevice(std::span<const DeviceInfo> devices) {
  return fastestWhere(devices, [](const DeviceInfo&) { return true; });
}

const DeviceInfo& selectDevice(std::span<const DeviceInfo> devices, const std::string& selector,
                               const std::string& origin) {
  if (const DeviceInfo* found = findBySelector(devices, lowerCase(selector))) return *found;
  rejectChoice(devices, fmt::format("no device matches {} \"{}\"", origin, selector));
}

const DeviceInfo& deviceInTurn(std::span<const DeviceInfo> devices, const DeviceInfo& best, std::size_t place) {
  std::vector<const DeviceInfo*> alike;
  for (const DeviceInfo& device : devices)
    if (device.type == best.type && device.platform == best.platform) alike.push_back(&device);
  std::ranges::stable_sort(alike, std::greater(), [](const DeviceInfo* device) { return speedRank(*device); });
  return *alike.at(place % alike.size());
}

const DeviceInfo& selectByIndices(std::span<const DeviceInfo> devices, const std::optional<std::string>& platform,
                                  const std::optional<std::string>& device) {
  std::string settings;
  const auto read = [&](const char* name, const std::optional<std::string>& value) -> std::optional<std::size_t> {
    if (!value) return std::nullopt;
    settings += fmt::format(" {}={}", name, *value);
    if (const auto index = parseIndex(*value)) return index;
    rejectChoice(devices, fmt::format("{} must be an index counted from 0, but it is \"{}\"", name, *value));
  };
  const auto platformIndex = read("OPENCL_PLATFORM", platform);
  const auto deviceIndex = read("OPENCL_DEVICE", device);
  if (const DeviceInfo* found = findByIndices(devices, platformIndex.value_or(0), deviceIndex)) return *found;
  rejectChoice(devices, "no device matches" + settings);
}

}  // namespace rhizome::runtime
