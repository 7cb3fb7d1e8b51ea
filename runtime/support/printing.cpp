// Prints statistics and devices to a stream.
#include <fmt/format.h>

#include <ostream>

#include "rhizome/device_info.hpp"
#include "rhizome/stats.hpp"
#include "runtime/support/text.hpp"

namespace rhizome {

std::ostream& operator<<(std::ostream& out, const Stats& stats) {
  const auto ms = [](std::chrono::duration<double, std::milli> time) { return time.count(); };
  return out << fmt::format(
             "{} to the device, {} back; {:.3f} ms (build {:.3f}, serialize {:.3f}, upload {:.3f}, execute {:.3f}, "
             "download {:.3f}, deserialize {:.3f}, waiting {:.3f})",
             runtime::bytesText(stats.bytesToDevice), runtime::bytesText(stats.bytesFromDevice), ms(stats.total),
             ms(stats.build), ms(stats.serialize), ms(stats.upload), ms(stats.execute), ms(stats.download),
             ms(stats.deserialize), ms(stats.waiting));
}

std::string_view toString(DeviceType type) noexcept {
  switch (type) {
    case DeviceType::Gpu: return "gpu";
    case DeviceType::Cpu: return "cpu";
    case DeviceType::Accelerator: return "accelerator";
    case DeviceType::Host: break;
  }
  return "host";
}

std::ostream& operator<<(std::ostream& out, const DeviceInfo& device) {
  return out << fmt::format("{} ({}, {})", device.name, toString(device.type), device.platform);
}

std::string_view version() noexcept { return RHIZOME_VERSION; }

}  // namespace rhizome
