// Checks a launch's shape when it is made, so that the error points at the line that made it.
#include "rhizome/range.hpp"

#include <fmt/format.h>

#include <cstddef>

#include "rhizome/errors.hpp"
#include "runtime/support/text.hpp"

namespace rhizome {
namespace {

/// Stays within the signed range, which leaves room to round up to whole groups.
bool isCountable(const Extent& size) {
  std::ptrdiff_t count = 1;
  for (const std::size_t length : size)
    if (__builtin_mul_overflow(count, length, &count)) return false;
  return true;
}

}  // namespace

Range::Range(detail::Size x, detail::Size y, detail::Size z) : size_{x.value, y.value, z.value} {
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

}  // namespace rhizome
