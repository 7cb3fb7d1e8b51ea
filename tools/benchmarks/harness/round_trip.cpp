// Graphs into bytes and out again, beside cereal's binary archive. Neither's time includes freeing the copy, but the
// peak of memory does.
#include <fmt/format.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/harness/peak_memory.hpp"
#include "tools/benchmarks/jobs/graphs.hpp"

namespace rhizome::benchmark {
namespace {

template <class T>
std::unique_ptr<T> throughCereal(const T& graph) {
  std::stringstream bytes;
  cereal::BinaryOutputArchive{bytes}(graph);
  auto copy = std::make_unique<T>();
  cereal::BinaryInputArchive{bytes}(*copy);
  return copy;
}

template <class T, class Copier>
Contestant copying(const char* who, const T& graph, Copier copier) {
  return [who, &graph, copier] {
    const auto start = std::chrono::steady_clock::now();
    const auto copy = copier(graph);
    const Timing timing{.total = std::chrono::steady_clock::now() - start};
    require(graph == *copy, who);
    return timing;
  };
}

/// Of Rhizome's round trip, of cereal's, and of `compare`.
template <class T>
std::vector<Timing> timeRoundTrips(std::size_t count, int rounds) {
  const T graph = T::random(count);
  const Graph<T> twin = Imaging<T>::roundTrip(graph);
  return race(rounds, {copying("Rhizome", graph, Imaging<T>::roundTrip), copying("cereal", graph, throughCereal<T>),
                       timed([&] { require(Imaging<T>::compareEqual(graph, *twin), "compare"); })});
}

template <class T>
double peakOf(std::size_t count, bool makesRoundTrip) {
  return peakGrowth([&] {
    const T graph = T::random(count);
    if (makesRoundTrip) require(graph == *Imaging<T>::roundTrip(graph), "Rhizome");
  });
}

struct GraphKind {
  const char* name;
  std::size_t count;
  std::vector<Timing> (*time)(std::size_t count, int rounds);
  double (*peak)(std::size_t count, bool makesRoundTrip);
};

template <class T>
constexpr GraphKind kindOf(const char* name, std::size_t count) {
  return {name, count, timeRoundTrips<T>, peakOf<T>};
}

constexpr std::array graphKinds{
    kindOf<Network>("a million nodes", 1'000'000), kindOf<Strings>("a million strings", 1'000'000),
    kindOf<Dictionary>("a map of a million", 1'000'000), kindOf<Automaton>("400,000 states", 400'000)};

}  // namespace

double roundTripPeak(std::size_t index, std::size_t count, bool makesRoundTrip) {
  return graphKinds.at(index).peak(count, makesRoundTrip);
}

void graphRoundTrips(const Setup& setup, Table& table) {
  const auto countOf = [&](const GraphKind& kind) {
    return setup.scale == Scale::Quick ? kind.count / 100 : kind.count;
  };
  std::vector<double> ours;
  std::vector<double> theirs;
  for (const GraphKind& kind : graphKinds) {
    const std::vector<Timing> times = kind.time(countOf(kind), setup.rounds);
    table.speedUp(fmt::format("round trip of {}", kind.name), times[0].total, "cereal", times[1].total);
    table.ratio(fmt::format("compare {}", kind.name), times[2].total, "round trip", times[0].total,
                Target::anywhere(1));
    ours.push_back(times[0].total.count());
    theirs.push_back(times[1].total.count());
  }
  const double least = Device::host().info().computeUnits >= 16 ? 3 : 1.5;
  table.speedUp("round trips, geometric mean", Milliseconds(geometricMean(ours)), "cereal",
                Milliseconds(geometricMean(theirs)), Target::anywhere(least));
  for (std::size_t index = 0; index < graphKinds.size(); ++index) {
    const GraphKind& kind = graphKinds.at(index);
    const double data = peakInChild(index, countOf(kind), Use::Graph),
                 all = peakInChild(index, countOf(kind), Use::RoundTrip);
    table.figure(fmt::format("{}: peak memory of a round trip, {:.0f} over {:.0f} MiB", kind.name, all, data),
                 all / data, "times data", Target::anywhere(4));
  }
}

}  // namespace rhizome::benchmark
