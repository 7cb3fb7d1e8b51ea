// Checks a device against the CPU: both run the kernel from the same state, and the results are compared by field.
#pragma once

#include "rhizome/detail/verification.hpp"
#include "rhizome/device.hpp"

namespace rhizome {

/// The host's values are the expected ones, and the objects end with the device's. `device` is a `Device`, a
/// `DeviceGroup` or a `Cluster`, but not the host, which against itself would prove nothing. The ranks of a cluster
/// call it together, as they do `run`, and all get rank 0's report.
template <class Kernel>
Report verify(const detail::VerifyTarget& device, Kernel&& kernel, const Range& range = 1,
              const Tolerance& tolerance = {}, const Options& options = {}) {
  const detail::AnyKernel erased = detail::anyKernel(std::addressof(kernel));
  return device.verify(*erased.root, [&] { return detail::Verification{erased, range, tolerance, options}; });
}

/// `verify` for `runEach`. Paths start with the kernel's index, as in `[3].sum`.
template <class Kernels>
Report verifyEach(const detail::VerifyTarget& device, Kernels&& kernels, const Tolerance& tolerance = {},
                  const Options& options = {}) {
  using Batch = detail::Batch<std::remove_reference_t<Kernels>>;
  std::optional<Batch> batch;
  return device.verify(Batch::root(), [&] {
    const detail::AnyBatch erased = batch.emplace(kernels).any();
    return detail::Verification{erased.kernel, erased.size, tolerance, options, erased};
  });
}

}  // namespace rhizome
