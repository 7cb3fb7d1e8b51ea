// rhizome-devices: lists the OpenCL platforms and devices, and marks the one that `Device::best()` picks.
#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "rhizome/device.hpp"
#include "rhizome/errors.hpp"

namespace {

using Json = nlohmann::ordered_json;

constexpr const char* installAdvice =
    "No OpenCL device was found. Install one driver:\n"
    "  any CPU     sudo apt-get install pocl-opencl-icd\n"
    "  NVIDIA GPU  the NVIDIA driver, with nvidia-opencl-icd on Debian\n"
    "  AMD GPU     ROCm's OpenCL runtime, or mesa-opencl-icd\n"
    "  Intel GPU   sudo apt-get install intel-opencl-icd\n";

Json describe(const rhizome::DeviceInfo& device, bool best) {
  return {{"selector", device.selector},
          {"name", device.name},
          {"best", best},
          {"type", rhizome::toString(device.type)},
          {"vendor", device.vendor},
          {"version", device.version},
          {"driverVersion", device.driverVersion},
          {"computeUnits", device.computeUnits},
          {"clockMegahertz", device.clockMegahertz},
          {"globalMemory", device.globalMemory},
          {"sharedMemory", device.sharedMemory},
          {"maxAllocation", device.maxAllocation},
          {"maxGroupSize", device.maxGroupSize},
          {"maxGroupExtent", device.maxGroupExtent},
          {"preferredFloatWidth", device.preferredFloatWidth},
          {"preferredDoubleWidth", device.preferredDoubleWidth},
          {"extensions", device.extensions}};
}

Json describe(const rhizome::PlatformInfo& platform, const std::string& best) {
  Json devices = Json::array();
  for (const auto& device : platform.devices) devices.push_back(describe(device, device.selector == best));
  return {{"index", platform.index},     {"name", platform.name},       {"vendor", platform.vendor},
          {"profile", platform.profile}, {"version", platform.version}, {"extensions", platform.extensions},
          {"devices", devices}};
}

template <class Value>
void printRow(int indent, const char* label, const Value& value) {
  constexpr int valueColumn = 30;
  std::cout << std::setw(indent) << "" << std::left << std::setw(valueColumn - indent) << label << value << '\n';
}

void printExtensions(int indent, const std::vector<std::string>& extensions) {
  constexpr std::size_t lineLength = 80;
  const char* label = "extensions";
  std::string line;
  for (const std::string& extension : extensions) {
    if (!line.empty() && line.size() + extension.size() > lineLength)
      printRow(indent, std::exchange(label, ""), std::exchange(line, ""));
    line += (line.empty() ? "" : " ") + extension;
  }
  printRow(indent, label, line);
}

void print(const rhizome::DeviceInfo& device, bool best) {
  using std::to_string;
  const auto& [x, y, z] = device.maxGroupExtent;
  std::cout << "\n  Device " << device.selector << ": " << device.name << (best ? "  [best]\n" : "\n");
  printRow(4, "type", rhizome::toString(device.type));
  printRow(4, "vendor", device.vendor);
  printRow(4, "device version", device.version);
  printRow(4, "driver version", device.driverVersion);
  printRow(4, "compute units", device.computeUnits);
  printRow(4, "clock", to_string(device.clockMegahertz) + " MHz");
  printRow(4, "global memory", to_string(device.globalMemory >> 20) + " MiB");
  printRow(4, "largest buffer", to_string(device.maxAllocation >> 20) + " MiB");
  printRow(4, "shared memory per group", to_string(device.sharedMemory >> 10) + " KiB");
  printRow(4, "max group size", device.maxGroupSize);
  printRow(4, "max group extent", to_string(x) + " x " + to_string(y) + " x " + to_string(z));
  printRow(4, "preferred float width", device.preferredFloatWidth);
  printRow(4, "preferred double width", device.preferredDoubleWidth);
  printExtensions(4, device.extensions);
}

void print(const rhizome::PlatformInfo& platform, const std::string& best) {
  std::cout << "Platform " << platform.index << ": " << platform.name << '\n';
  printRow(2, "vendor", platform.vendor);
  printRow(2, "profile", platform.profile);
  printRow(2, "version", platform.version);
  printExtensions(2, platform.extensions);
  for (const auto& device : platform.devices) print(device, device.selector == best);
  std::cout << '\n';
}

/// The selector of the best device; empty, with the reason on stderr, if there is none.
std::string bestSelector() {
  if (rhizome::listDevices().empty()) {
    std::cerr << installAdvice;
    return {};
  }
  try {
    return rhizome::Device::best().info().selector;
  } catch (const rhizome::DeviceError& error) {
    std::cerr << "rhizome-devices: " << error.what() << '\n';
    return {};
  }
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Lists the OpenCL platforms and devices, and marks the one that Rhizome picks.", "rhizome-devices");
  app.footer("RHIZOME_DEVICE, or OPENCL_PLATFORM and OPENCL_DEVICE, change the pick. Exits with 1 if there is none.");
  app.set_version_flag("--version", "rhizome-devices " + std::string(rhizome::version()));
  bool asJson = false;
  app.add_flag("--json", asJson, "Print JSON, with sizes in bytes");
  CLI11_PARSE(app, argc, argv);

  const std::string best = bestSelector();
  if (asJson) {
    Json platforms = Json::array();
    for (const auto& platform : rhizome::listPlatforms()) platforms.push_back(describe(platform, best));
    const Json listing = {{"best", best.empty() ? Json() : Json(best)}, {"platforms", platforms}};
    std::cout << listing.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  } else {
    for (const auto& platform : rhizome::listPlatforms()) print(platform, best);
    if (!best.empty()) std::cout << "Device::best() picks " << best << ".\n";
  }
  return best.empty() ? 1 : 0;
}
