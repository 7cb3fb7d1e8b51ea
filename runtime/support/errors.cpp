// The checks and errors that the public headers leave to the library.
#include "rhizome/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "rhizome/detail/launch.hpp"
#include "rhizome/detail/steps.hpp"
#include "runtime/support/extents.hpp"
#include "runtime/support/text.hpp"

namespace rhizome {
namespace {

/// Stays within the signed range, so that rounding up to whole groups cannot overflow.
bool isCountable(const Extent& size) {
  std::ptrdiff_t count = 1;
  for (const std::size_t length : size)
    if (__builtin_mul_overflow(count, length, &count)) return false;
  return true;
}

}  // namespace

// A range is checked when it is made, so that the error comes from the line that made it.
Range::Range(const Extent& size, std::size_t dimensions) : size_(size), dimensions_(dimensions) {
  if (!isCountable(size_))
    throw DeviceError(fmt::format("a range of {} has too many items to count", runtime::extentText(size_)));
}

Range Range::groupedBy(detail::Size x, detail::Size y, detail::Size z) const {
  const Extent group = {x.value, y.value, z.value};
  for (std::size_t d = 0; d < group.size(); ++d) {
    if (group[d] == 0) throw DeviceError(fmt::format("a work-group of {} has no items", runtime::extentText(group)));
    if (size_[d] % group[d] != 0)
      throw DeviceError(fmt::format("a range of {} cannot be grouped by {}: {} is not a multiple of {}",
                                    runtime::extentText(size_), runtime::extentText(group), size_[d], group[d]));
  }
  Range grouped = *this;
  grouped.group_ = group;
  return grouped;
}

Range Range::inSteps(const detail::Steps& steps, std::optional<std::size_t> groupItems) {
  const std::size_t most = std::ranges::max(steps.list, {}, &detail::Steps::Step::items).items;
  Range range = groupItems ? Range(runtime::roundUp(most, *groupItems)).groupedBy(*groupItems) : Range(most);
  range.steps_ = &steps;
  return range;
}

KernelFault::KernelFault(const std::string& message, std::string file, unsigned line, std::size_t workItem,
                         std::vector<StackFrame> trace)
    : Error(message), file_(std::move(file)), line_(line), workItem_(workItem), trace_(std::move(trace)) {}

void detail::rejectNegativeSize(long long size) {
  throw DeviceError("the size of a range or group cannot be negative, but one is " + std::to_string(size));
}

void detail::rejectNullKernel(std::size_t index) {
  throw GraphError("kernels[" + std::to_string(index) + "] is a null pointer; every element must lead to a kernel");
}

}  // namespace rhizome
