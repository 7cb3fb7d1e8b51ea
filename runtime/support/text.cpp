#include "runtime/support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>

namespace rhizome::runtime {

std::string lowerCase(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string extentText(const Extent& extent) {
  const std::size_t dimensions = extent[2] != 1 ? 3 : extent[1] != 1 ? 2 : 1;
  return fmt::to_string(fmt::join(extent.begin(), extent.begin() + dimensions, " x "));
}

std::string bytesText(std::size_t bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, units[unit]);
}

std::string missingGroupText(std::string_view kernel) {
  return fmt::format(
      "{} has barriers, so it needs work-groups of a known size; add groupedBy to its range, as in "
      "Range(1024).groupedBy(64)",
      kernel);
}

}  // namespace rhizome::runtime
