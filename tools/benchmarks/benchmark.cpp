// Takes the measurements.
#include "tools/benchmarks/benchmark.hpp"

#include <algorithm>
#include <stdexcept>

namespace rhizome::benchmark {
namespace {

Timing medianOf(std::vector<Timing> timings) {
  const auto median = [&](std::chrono::nanoseconds Timing::* part) {
    std::ranges::sort(timings, {}, part);
    return timings[timings.size() / 2].*part;
  };
  return {median(&Timing::kernel), median(&Timing::total)};
}

}  // namespace

Comparison race(const Setup& setup, const std::function<Stats()>& rhizome, const std::function<Timing()>& peer) {
  rhizome();
  peer();
  std::vector<Timing> ours;
  std::vector<Timing> theirs;
  for (int round = 0; round < setup.rounds; ++round) {
    const Stats stats = rhizome();
    ours.push_back({stats.execute, stats.total});
    theirs.push_back(peer());
  }
  return {medianOf(ours), medianOf(theirs)};
}

void require(bool correct, const std::string& what) {
  if (!correct) throw std::runtime_error("wrong result: " + what);
}

std::vector<Benchmark>& suite() {
  static std::vector<Benchmark> benchmarks;
  return benchmarks;
}

}  // namespace rhizome::benchmark
