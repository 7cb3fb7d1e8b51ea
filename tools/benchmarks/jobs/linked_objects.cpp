// Maps and pointer graphs that a kernel changes in place. They have no flat array of numbers, so all the memory that a
// launch needs is for their nodes.
#include <map>
#include <unordered_map>

#include "tools/benchmarks/jobs/graphs.hpp"
#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark::linked {

template <class Map>
struct RHIZOME_KERNEL CountKeys {
  explicit CountKeys(std::size_t count) {
    for (std::size_t key = 0; key < count; ++key) counts.emplace_hint(counts.end(), key, key % 100);
  }
  void gpuMethod() { ++counts.find(static_cast<int>(globalId()))->second; }
  [[nodiscard]] std::size_t digest() const {
    std::size_t all = 0;
    for (const auto& entry : counts) all = all * 31 + entry.second;
    return all;
  }

  Map counts;
};

struct RHIZOME_KERNEL CountInTree {
  struct Node {
    std::size_t key, count;
    std::unique_ptr<Node> left, right;
  };

  static std::unique_ptr<Node> balanced(std::size_t first, std::size_t last) {
    if (first == last) return nullptr;
    const std::size_t key = (first + last) / 2;
    return std::make_unique<Node>(Node{key, key % 100, balanced(first, key), balanced(key + 1, last)});
  }
  static std::size_t digestOf(const Node* node) {
    return node ? (digestOf(node->left.get()) * 31 + node->count) * 31 + digestOf(node->right.get()) : 0;
  }

  explicit CountInTree(std::size_t count) : root(balanced(0, count)) {}
  void gpuMethod() {
    const std::size_t key = globalId();
    Node* node = root.get();
    while (node->key != key) node = key < node->key ? node->left.get() : node->right.get();
    ++node->count;
  }
  [[nodiscard]] std::size_t digest() const { return digestOf(root.get()); }

  std::unique_ptr<Node> root;
};

struct RHIZOME_KERNEL WeighNeighbours {
  explicit WeighNeighbours(std::size_t count) : network(Network::random(count)) {}
  void gpuMethod() {
    Network::Node& node = *network.nodes[globalId()];
    if (node.first && node.second) node.weight += static_cast<float>(node.first->id - node.second->id);
  }
  [[nodiscard]] std::size_t digest() const {
    std::size_t all = 0;
    for (const auto& node : network.nodes) all = all * 31 + std::hash<float>()(node->weight);
    return all;
  }

  Network network;
};

}  // namespace rhizome::benchmark::linked

std::vector<rhizome::benchmark::NamedMirrorJob> rhizome::benchmark::linkedJobs() {
  using namespace linked;
  return {{"unordered_map", mirrorJobOf<CountKeys<std::unordered_map<int, int>>>},
          {"map", mirrorJobOf<CountKeys<std::map<int, int>>>},
          {"tree of unique_ptr", mirrorJobOf<CountInTree>},
          {"graph of shared_ptr", mirrorJobOf<WeighNeighbours>}};
}
