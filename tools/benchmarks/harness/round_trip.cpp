// A pointer graph into bytes and out again, beside cereal's binary archive. Neither's time includes freeing the copy.
#include <cereal/archives/binary.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/jobs/graphs.hpp"

namespace rhizome::benchmark {
namespace {

std::unique_ptr<Network> throughCereal(const Network& network) {
  std::stringstream bytes;
  cereal::BinaryOutputArchive{bytes}(network);
  auto copy = std::make_unique<Network>();
  cereal::BinaryInputArchive{bytes}(*copy);
  return copy;
}

template <class Copier>
Contestant copying(const char* who, const Network& network, Copier copier) {
  return [who, &network, copier] {
    const auto start = std::chrono::steady_clock::now();
    const auto copy = copier(network);
    const Timing timing{.total = std::chrono::steady_clock::now() - start};
    require(areEqual(network, *copy), who);
    return timing;
  };
}

}  // namespace

void graphRoundTrip(const Setup& setup, Table& table) {
  const Network network = randomNetwork(Sizes{1000, 1'000'000, 1'000'000}.at(setup.scale));
  const std::vector<Timing> times =
      race(setup.rounds, {copying("Rhizome", network, roundTrip), copying("cereal", network, throughCereal)});
  table.speedUp("round trip of a million nodes", times[0].total, "cereal", times[1].total, Target::anywhere(3));
}

}  // namespace rhizome::benchmark
