// Stores and prints the result of a comparison.
#include "rhizome/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <span>

namespace rhizome {

Report::Report(std::vector<Difference> first, std::size_t count, std::uint64_t largestUlps)
    : first_(std::move(first)), count_(count), largestUlps_(largestUlps) {}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  constexpr std::size_t printedDifferences = 10;
  const std::size_t count = report.differenceCount();
  out << (report.ok() ? "no values differ"
                      : fmt::format("{} {}", count, count == 1 ? "value differs" : "values differ"));
  if (const std::uint64_t ulps = report.largestUlps(); ulps > 0)
    out << fmt::format("; the largest error is {} ulp{}", ulps, ulps == 1 ? "" : "s");
  out << '\n';

  const std::size_t printed = std::min(printedDifferences, report.differences().size());
  for (const auto& [path, expected, actual] : std::span(report.differences()).first(printed))
    out << fmt::format("  {}: expected {}, got {}\n", path.empty() ? "the object" : path, expected, actual);
  if (count > printed) out << fmt::format("  and {} more\n", count - printed);
  return out;
}

}  // namespace rhizome
