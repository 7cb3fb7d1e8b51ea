#include "tools/benchmarks/jobs/graphs.hpp"

#include <algorithm>

#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

Network randomNetwork(std::size_t count) {
  Network network;
  Noise noise;
  const auto earlier = [&] {
    return network.nodes.empty() ? nullptr : network.nodes[noise.below(network.nodes.size())];
  };
  for (std::size_t id = 0; id < count; ++id)
    network.nodes.push_back(
        std::make_shared<Network::Node>(Network::Node{static_cast<int>(id), noise.fraction(), earlier(), earlier()}));
  return network;
}

Graph<Network> roundTrip(const Network& network) { return deserialize<Network>(serialize(network)); }

bool areEqual(const Network& first, const Network& second) {
  using Edge = std::shared_ptr<Network::Node>;
  const auto isTwin = [&](const Edge& one, const Edge& other) {
    return other == (one ? second.nodes.at(one->id) : nullptr);
  };
  return std::ranges::equal(first.nodes, second.nodes, [&](const Edge& one, const Edge& other) {
    return one != other && one->id == other->id && one->weight == other->weight && isTwin(one->first, other->first) &&
           isTwin(one->second, other->second);
  });
}

}  // namespace rhizome::benchmark
