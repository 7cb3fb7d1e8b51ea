// Turns the few numbers that a failed work-item leaves behind into an error that a person can act on.
#pragma once

#include "format/catalog.hpp"
#include "format/heap.hpp"
#include "rhizome/errors.hpp"
#include "rhizome/range.hpp"

namespace rhizome::opencl {

/// `size` is the launch's. Throws `DeviceError` if the record makes no sense.
KernelFault describeFault(const format::FaultRecord& record, const format::Catalog& catalog,
                          const format::Program& program, const Extent& size);

}  // namespace rhizome::opencl
