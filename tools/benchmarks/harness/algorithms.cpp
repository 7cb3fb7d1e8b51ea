// Parallel algorithms on data that is already on the device, by the host's clock.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/jobs/jobs.hpp"
#include "tools/benchmarks/peers/boost_compute.hpp"
#include "tools/benchmarks/peers/cuda.hpp"
#include "tools/benchmarks/peers/standard_library.hpp"

namespace rhizome::benchmark {
namespace {

struct Entrant {
  const char* name;
  std::unique_ptr<AlgorithmLibrary> library;
  Target target{};                     ///< For Rhizome's time over this one's.
  std::optional<std::size_t> value{};  ///< What every call has returned.
};

std::vector<unsigned> randomNumbers(std::size_t count) {
  std::vector<unsigned> numbers(count);
  std::ranges::generate(numbers, [noise = Noise()]() mutable { return noise.below(std::size_t{1} << 32); });
  return numbers;
}

/// Rhizome is the first, and the standard library the last.
std::vector<Entrant> entrantsFor(const std::vector<unsigned>& input, double mostOverCub, const Setup& setup) {
  std::vector<Entrant> entrants;
  entrants.push_back({"Rhizome", mirroredAlgorithms(setup.device, input)});
  if (setup.cuda) entrants.push_back({"CUB", setup.cuda->algorithms(input), Target::onGpu(mostOverCub)});
  entrants.push_back({"Boost.Compute", boostAlgorithms(setup.device, input), Target::onGpu(1)});
  entrants.push_back({"libstdc++, par", standardAlgorithms(input), {.cpu = 2}});
  return entrants;
}

Contestant oneCall(Entrant& entrant, Algorithm algorithm) {
  return [&entrant, algorithm] {
    if (algorithm == Algorithm::Sort || algorithm == Algorithm::SortByComparison) entrant.library->copyInputToOutput();
    std::size_t value = 0;
    const Timing timing = timed([&] { value = entrant.library->run(algorithm); })();
    require(value == entrant.value.value_or(value), entrant.name);
    entrant.value = value;
    return timing;
  };
}

void compareResults(const std::vector<Entrant>& entrants) {
  const Entrant& standard = entrants.back();
  const std::vector<unsigned> expected = standard.library->output();
  for (const Entrant& entrant : std::span(entrants).first(entrants.size() - 1))
    require(entrant.value == standard.value && entrant.library->output() == expected, entrant.name);
}

}  // namespace

void timeAlgorithm(const NamedAlgorithm& named, const Setup& setup, Table& table) {
  const std::size_t count = Sizes{1 << 16, 1 << 26, 1 << 26}.at(setup.scale);
  std::vector<Entrant> entrants = entrantsFor(randomNumbers(count), named.mostOverCub, setup);
  std::vector<Contestant> contestants;
  for (Entrant& entrant : entrants) {
    entrant.library->copyInputToOutput();  // So that even what an algorithm does not write can be compared.
    contestants.push_back(paced(oneCall(entrant, named.algorithm)));
  }
  const std::vector<Timing> times = race(setup.rounds, contestants);
  compareResults(entrants);

  const std::string what = fmt::format("{}, 2^{} unsigned", named.name, std::countr_zero(count));
  for (std::size_t index = 1; index < entrants.size(); ++index)
    table.ratio(what, times[0].total, entrants[index].name, times[index].total, entrants[index].target);
}

}  // namespace rhizome::benchmark
