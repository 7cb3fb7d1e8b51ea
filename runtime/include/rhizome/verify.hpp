// Checks a device against the CPU: both run the kernel from the same state, and the results are compared by field.
#pragma once

#include "rhizome/device.hpp"
#include "rhizome/report.hpp"

namespace rhizome {

namespace detail {

Report verify(const Device& device, const AnyKernel& kernel, const Range& range, const Tolerance& tolerance,
              const Options& options);

}  // namespace detail

/// The host's values are the expected ones, and the objects end with the device's. `device` must be an OpenCL
/// device: the host against itself would prove nothing.
template <class Kernel>
Report verify(const Device& device, Kernel&& kernel, const Range& range = 1, const Tolerance& tolerance = {},
              const Options& options = {}) {
  return detail::verify(device, detail::anyKernel(std::addressof(kernel)), range, tolerance, options);
}

/// `verify` for `Device::runEach`. Paths start with `kernels[i]`.
template <class Kernels>
Report verifyEach(const Device& device, Kernels&& kernels, const Tolerance& tolerance = {},
                  const Options& options = {}) {
  detail::Batch batch(kernels);
  return rhizome::verify(device, batch.kernel(), batch.size(), tolerance, options);
}

}  // namespace rhizome
