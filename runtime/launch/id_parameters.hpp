// Checks that a function object's parameters can tell the items of a range apart.
#pragma once

#include "rhizome/detail/launch.hpp"
#include "rhizome/range.hpp"

namespace rhizome::runtime {

/// Throws `DeviceError` if `kernel` takes ids, but not one for each dimension, or if an id does not fit its parameter.
void checkIdParameters(const detail::AnyKernel& kernel, const Range& range);

}  // namespace rhizome::runtime
