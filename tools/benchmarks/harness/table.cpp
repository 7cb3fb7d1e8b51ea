// The columns of the output.
#include "tools/benchmarks/harness/table.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace rhizome::benchmark {

void Table::under(const std::string& heading) {
  if (heading != heading_) line("\n" + heading);
  heading_ = heading;
}

void Table::line(std::string_view text) const {
  if (silent_) return;
  fmt::print("{}\n", text.substr(0, text.find_last_not_of(' ') + 1));
  std::fflush(stdout);
}

std::string Table::verdict(double figure, const Target& target) const {
  const std::optional<double> most = bound(target);
  return most ? fmt::format("<= {:.2f} {}", *most, figure <= *most ? "met" : "MISSED") : "";
}

void Table::ratio(std::string_view what, Milliseconds ours, std::string_view peer, Milliseconds theirs,
                  const Target& target) {
  comparison(what, ours, peer, theirs,
             fmt::format("{:8.2f}x the time  {}", ours / theirs, verdict(ours / theirs, target)));
}

void Table::speedUp(std::string_view what, Milliseconds ours, std::string_view peer, Milliseconds theirs,
                    const Target& least) {
  std::string outcome = fmt::format("{:8.2f}x as fast ", theirs / ours);
  if (const std::optional<double> wanted = bound(least))
    outcome += fmt::format("  >= {:.2f} {}", *wanted, theirs / ours >= *wanted ? "met" : "MISSED");
  comparison(what, ours, peer, theirs, outcome);
}

void Table::figure(std::string_view what, double value, std::string_view unit, const Target& target) {
  underComparisons();
  line(fmt::format("{:89}{:8.1f} {:11}{}", what, value, unit, verdict(value, target)));
}

void Table::comparison(std::string_view what, Milliseconds ours, std::string_view peer, Milliseconds theirs,
                       std::string_view outcome) {
  underComparisons();
  line(fmt::format("{:48}{:10.4f}  {:19}{:10.4f}{}", what, ours.count(), peer, theirs.count(), outcome));
}

void Table::underComparisons() {
  under(fmt::format("{:48}{:>10}  {:19}{:>10}{:>8}{:12}target", "", "Rhizome ms", "peer", "ms", "ratio", ""));
}

}  // namespace rhizome::benchmark
