// Sums the values in ranges of keys, by recursion over a binary search tree of `unique_ptr`s.
#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct SearchNode {
  int key = 0, value = 0;
  std::unique_ptr<SearchNode> left, right;
};

int sumBetween(const SearchNode* node, int low, int high) {
  if (!node) return 0;
  if (node->key < low) return sumBetween(node->right.get(), low, high);
  if (node->key > high) return sumBetween(node->left.get(), low, high);
  return sumBetween(node->left.get(), low, high) + node->value + sumBetween(node->right.get(), low, high);
}

struct RHIZOME_KERNEL RangeQueries {
  struct Query {
    int low, high;
  };
  std::unique_ptr<SearchNode> root;
  std::vector<Query> queries;
  std::vector<int> sums;

  void gpuMethod() {
    const std::size_t i = globalId();
    sums[i] = sumBetween(root.get(), queries[i].low, queries[i].high);
  }
};

namespace {

// A first loop descends to the range. Only a node within it adds to the stack, and no range has more than 32.
constexpr const char* rangeQueriesSource = R"(
kernel void run(global const int4* restrict nodes, global const int2* restrict queries, global int* restrict sums) {
  const size_t i = get_global_id(0);
  const int low = queries[i].x, high = queries[i].y;
  int stack[32], depth = 0, sum = 0, next = 0;
  while (next >= 0) {
    const int4 node = nodes[next];
    if (low <= node.x && node.x <= high) break;
    next = node.x < low ? node.w : node.z;
  }
  while (next >= 0) {
    const int4 node = nodes[next];
    const int key = node.x, value = node.y, left = key > low ? node.z : -1, right = key < high ? node.w : -1;
    if (low <= key && key <= high) sum += value;
    if (left >= 0 && right >= 0) stack[depth++] = right;
    next = left >= 0 ? left : right;
    if (next < 0 && depth > 0) next = stack[--depth];
  }
  sums[i] = sum;
})";

struct IndexedNode {
  int key, value, left, right;
};

int appendSubtree(const SearchNode* node, std::vector<IndexedNode>& nodes) {
  if (!node) return -1;
  const std::size_t index = nodes.size();
  nodes.emplace_back();
  const int left = appendSubtree(node->left.get(), nodes);
  const int right = appendSubtree(node->right.get(), nodes);
  nodes[index] = {node->key, node->value, left, right};
  return static_cast<int>(index);
}

HandWritten rangeQueriesByHand(RangeQueries& kernel, std::size_t nodeCount) {
  const auto nodes = std::make_shared<std::vector<IndexedNode>>(nodeCount);
  const auto flatten = [&kernel, nodes] {
    nodes->clear();
    appendSubtree(kernel.root.get(), *nodes);
  };
  const std::vector arguments{input(*nodes), input(kernel.queries), output(kernel.sums)};
  return {rangeQueriesSource, Range(kernel.queries.size()).groupedBy(256), arguments, flatten};
}

/// Has the keys from `first` to `last`, exclusive, and is shaped as if they had come in random order.
std::unique_ptr<SearchNode> randomSubtree(int first, int last, Noise& noise) {
  if (first == last) return nullptr;
  auto node = std::make_unique<SearchNode>();
  node->key = first + static_cast<int>(noise.below(last - first));
  node->value = static_cast<int>(noise.below(1000));
  node->left = randomSubtree(first, node->key, noise);
  node->right = randomSubtree(node->key + 1, last, noise);
  return node;
}

}  // namespace

ObjectJob rangeQueries(std::size_t count) {
  const auto kernel = std::make_shared<RangeQueries>();
  Noise noise;
  kernel->root = randomSubtree(0, static_cast<int>(count), noise);
  kernel->queries.resize(count);
  for (auto& [low, high] : kernel->queries) {
    low = static_cast<int>(noise.below(count));
    high = low + static_cast<int>(noise.below(32));
  }
  kernel->sums.resize(count);

  ObjectJob job(kernel, kernel->sums, count);
  job.byHand = [kernel, count](DeviceType) { return rangeQueriesByHand(*kernel, count); };
  return job;
}

}  // namespace rhizome::benchmark
