// Looks keys up in a binary search tree of `unique_ptr`s: bound by the latency of memory.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct TreeNode {
  int key = 0, value = 0;
  std::unique_ptr<TreeNode> left, right;
};

struct RHIZOME_KERNEL TreeSearch {
  std::unique_ptr<TreeNode> root;
  std::vector<int> keys, found;

  void gpuMethod() {
    const std::size_t i = globalId();
    const int key = keys[i];
    const TreeNode* node = root.get();
    while (node && node->key != key) node = key < node->key ? node->left.get() : node->right.get();
    found[i] = node ? node->value : -1;
  }
};

// Links are indices as wide as pointers, so that nodes are of one size on both sides.
constexpr const char* treeSearchByHand = R"(
typedef struct { int key, value; long left, right; } Node;
kernel void run(global const Node* restrict nodes, global const int* restrict keys, global int* restrict found,
                ulong count) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  const int key = keys[i];
  long node = 0;
  while (node >= 0 && nodes[node].key != key) node = key < nodes[node].key ? nodes[node].left : nodes[node].right;
  found[i] = node >= 0 ? nodes[node].value : -1;
})";

namespace {

struct FlatNode {
  int key, value;
  std::int64_t left, right;
};

/// Holds twice each number from `first` to `last`, exclusive, and is shaped as if they had come in random order.
std::unique_ptr<TreeNode> randomTree(int first, int last, Noise& noise) {
  if (first == last) return nullptr;
  const int pivot = first + static_cast<int>(noise.below(last - first));
  auto node = std::make_unique<TreeNode>();
  node->key = 2 * pivot;
  node->value = pivot + 1;
  node->left = randomTree(first, pivot, noise);
  node->right = randomTree(pivot + 1, last, noise);
  return node;
}

std::int64_t appendInPreorder(const TreeNode* node, std::vector<FlatNode>& nodes) {
  if (!node) return -1;
  const std::size_t index = nodes.size();
  nodes.emplace_back();
  const std::int64_t left = appendInPreorder(node->left.get(), nodes);
  const std::int64_t right = appendInPreorder(node->right.get(), nodes);
  nodes[index] = {node->key, node->value, left, right};
  return static_cast<std::int64_t>(index);
}

}  // namespace

Job treeSearch(Scale scale) {
  const std::size_t size = Sizes{500, 1 << 17, 1 << 20}.at(scale);
  const std::size_t count = Sizes{1024, 1 << 19, 1 << 23}.at(scale);
  const auto kernel = std::make_shared<TreeSearch>();
  Noise noise;
  kernel->root = randomTree(0, static_cast<int>(size), noise);
  kernel->keys.resize(count);
  for (int& key : kernel->keys) key = static_cast<int>(noise.below(2 * size));
  kernel->found.resize(count);
  const auto nodes = std::make_shared<std::vector<FlatNode>>(size);

  Job job(kernel, kernel->found, Range(count).groupedBy(256));
  job.byHand = treeSearchByHand;
  job.arguments = {input(*nodes), input(kernel->keys), output(kernel->found), scalar(count)};
  job.flatten = [kernel, nodes] {
    nodes->clear();
    appendInPreorder(kernel->root.get(), *nodes);
  };
  return job;
}

}  // namespace rhizome::benchmark
