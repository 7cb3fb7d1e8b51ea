// `Device::prepare`: builds, on another thread, what a launch is likely to need.
#pragma once

#include "runtime/launch/device_context.hpp"

namespace rhizome::runtime {

/// Without a range, it builds for each size of launch in turn, until one starts. A failure is left for
/// the launch to report. The process waits for the build before it exits.
void prepareInBackground(DeviceContext& device, const TypeHandle& kernel, const std::optional<Range>& range,
                         const Options& options);

}  // namespace rhizome::runtime
