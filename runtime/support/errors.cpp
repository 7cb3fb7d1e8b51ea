// The errors that the public headers leave to the library.
#include "rhizome/errors.hpp"

#include <utility>

#include "rhizome/detail/launch.hpp"
#include "rhizome/range.hpp"

namespace rhizome {

KernelFault::KernelFault(const std::string& message, std::string file, unsigned line, std::size_t workItem)
    : Error(message), file_(std::move(file)), line_(line), workItem_(workItem) {}

void detail::rejectNegativeSize(long long size) {
  throw DeviceError("the size of a range or group cannot be negative, but one is " + std::to_string(size));
}

void detail::rejectNullKernel(std::size_t index) {
  throw GraphError("kernels[" + std::to_string(index) + "] is a null pointer; every element must lead to a kernel");
}

}  // namespace rhizome
