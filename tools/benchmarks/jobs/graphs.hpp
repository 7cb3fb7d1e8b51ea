// The pointer graph of the round trip, with smart pointers, since cereal takes no raw ones.
#pragma once

#include <memory>
#include <rhizome/rhizome.hpp>
#include <vector>

namespace rhizome::benchmark {

/// Each node has two edges, to any earlier nodes.
struct Network {
  struct Node {
    int id = 0;
    float weight = 0;
    std::shared_ptr<Node> first, second;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(id, weight, first, second);
    }
  };
  std::vector<std::shared_ptr<Node>> nodes;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(nodes);
  }
};

Network randomNetwork(std::size_t count);
Graph<Network> roundTrip(const Network& network);
/// In values and in sharing.
bool areEqual(const Network& first, const Network& second);

}  // namespace rhizome::benchmark
