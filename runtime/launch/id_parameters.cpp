// Compares a range with the largest id that each parameter holds.
#include "runtime/launch/id_parameters.hpp"

#include <fmt/format.h>

#include "rhizome/errors.hpp"
#include "runtime/support/text.hpp"

namespace rhizome::runtime {

void checkIdParameters(const detail::AnyKernel& kernel, const Range& range) {
  const std::size_t count = kernel.largestIds.size();
  if (count == 0) return;
  for (std::size_t d = 0; d < range.size().size(); ++d) {
    const std::size_t lastId = range.size()[d] - 1;
    if (d < count ? d >= range.dimensions() : lastId != 0)
      throw DeviceError(
          fmt::format("the kernel takes {} global id{}, but its range is {}; give it one parameter for "
                      "each dimension, or none",
                      count, count == 1 ? "" : "s", extentText(range.size())));
    if (d < count && lastId > kernel.largestIds[d])
      throw DeviceError(
          fmt::format("parameter {} of the kernel holds ids up to {}, but its range is {}; make the "
                      "parameter a std::size_t",
                      d + 1, kernel.largestIds[d], extentText(range.size())));
  }
}

}  // namespace rhizome::runtime
