// Chooses the form of an algorithm's kernel for a device.
#include "rhizome/detail/algorithm/plan.hpp"

#include <fmt/format.h>

#include "rhizome/errors.hpp"
#include "runtime/support/drivers.hpp"
#include "runtime/support/environment.hpp"

namespace rhizome::detail {
namespace {

constexpr std::size_t mostSharedBytes = 40 << 10;  // Of any tiled kernel.

/// Read at each call, so that one process can compare the forms.
bool prefersTiles(const DeviceInfo& device) {
  const auto chosen = runtime::environmentVariable("RHIZOME_ALGORITHMS");
  if (!chosen) return device.type == DeviceType::Gpu;
  if (chosen != "serial" && chosen != "tiled")
    throw DeviceError(fmt::format("RHIZOME_ALGORITHMS is \"{}\", but the choices are serial and tiled", *chosen));
  if (chosen == "tiled" && runtime::isPoclCpu(device))
    throw DeviceError("RHIZOME_ALGORITHMS is tiled, but PoCL cannot build some of those kernels, which are for a GPU");
  return chosen == "tiled";
}

}  // namespace

Plan::Plan(const DeviceInfo& device, bool hasTiles) {
  const bool canTile = hasTiles && device.sharedMemory >= mostSharedBytes && device.maxGroupSize >= tileItems;
  form = prefersTiles(device) && canTile ? Form::Tiled : Form::Serial;
  if (form == Form::Tiled) groupItems = tileItems;
  // A CPU driver deals out whole groups to its cores, and a few long pieces would make only one.
  if (form == Form::Serial && device.type == DeviceType::Cpu) groupItems = 1;
  const std::size_t itemsPerUnit = device.type == DeviceType::Gpu ? 8192 : 16;
  wantedItems = itemsPerUnit * std::max(device.computeUnits, 1U);
}

}  // namespace rhizome::detail
