// What recursive calls save and what they need not: registers and the stack, totals, tail calls and small objects.
#include <memory>
#include <numeric>

#include "tests/kernels/mapping.hpp"
#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

std::vector<int> depthsUpTo(int count) {
  std::vector<int> depths(count);
  std::iota(depths.begin(), depths.end(), 0);
  return depths;
}

/// Saves one word in one call, and three in the other. Its depth goes down and up again at every level.
unsigned long zigzag(int depth, unsigned long wide, float real) {
  if (depth <= 0) return wide ^ static_cast<unsigned long>(real);
  const unsigned long first = zigzag(depth - 1, wide * 3 + 1, real + 1);
  return first * 31 - zigzag(depth % 7 - 2, wide + first, real) % 1021;
}

/// Saves more than the registers hold, of every size.
double crowded(int depth, bool flag, char tiny, short small, const std::array<double, 9>& from) {
  if (depth == 0) return from[0];
  const auto [a, b, c, d, e, f, g, h, i] = from;
  const double rest =
      crowded(depth - 1, !flag, char(tiny + 3), short(small - 700), {b, c, d, e, f, g, h, i, a + depth});
  return flag ? rest / 2 + a + b + c + d + e + f + g + h + i : rest - tiny * small;
}

/// Saves nothing at all.
unsigned bare(int depth) { return depth == 0 ? 1 : bare(depth - 1) * 7 % 1009; }

/// The first two change places, so neither is invariant.
int swapping(int left, int right, int fixed, int depth) {
  return depth == 0 ? left : swapping(right, left, fixed, depth - 1) % 1009 * 3 - left + fixed;
}

/// Starts another recursion at each level, while some of its own words are in registers.
unsigned nested(int depth) { return depth == 0 ? 0 : (nested(depth - 1) + bare(depth)) % 997 * depth; }

TEST(SavedCalls, AtEveryDepthAroundWhatRegistersHold) {
  EXPECT_TRUE(MapsLikeHost(depthsUpTo(70), [](int n) {
    return std::tuple(zigzag(n, n, 1), crowded(n, true, 1, 2, {1, 2, 3, 4, 5, 6, 7, 8, 9}), bare(n),
                      swapping(n, 5, n * 2, n), nested(n));
  }));
}

struct RHIZOME_KERNEL DeepNeighbours {
  std::vector<unsigned long> results;
  std::vector<int*> seen = std::vector<int*>(results.size());
  int depth = 0;

  void gpuMethod() {
    // A local that escapes has a fixed frame, beside the stacks that are interleaved.
    int own[5] = {1, 2, 3, 4, static_cast<int>(globalId())};
    int* volatile& published = seen[globalId()];
    published = own;
    results[globalId()] = zigzag(depth + static_cast<int>(globalId()), globalId(), 0) + published[4] + published[0];
    published = nullptr;
  }
};

TEST(SavedCalls, OfNeighboursStayApart) {
  for (const std::size_t group : {1, 12, 32})
    EXPECT_TRUE(RunsLikeHost(DeepNeighbours{.results = std::vector<unsigned long>(96)}, Range(96).groupedBy(group)));
}

TEST(SavedCalls, GrowTheStackManyTimes) {
  EXPECT_TRUE(RunsLikeHost(DeepNeighbours{.results = std::vector<unsigned long>(64), .depth = 6'000}, 64));
}

struct TreeNode {
  int key = 0;
  std::unique_ptr<TreeNode> left, right;
  std::vector<const TreeNode*> children;
};

std::unique_ptr<TreeNode> unevenTree(int first, int last) {
  if (first == last) return nullptr;
  auto node = std::make_unique<TreeNode>();
  node->key = first + (first * 7 + last * 3) % (last - first);
  node->left = unevenTree(first, node->key);
  node->right = unevenTree(node->key + 1, last);
  for (const TreeNode* child : {node->left.get(), node->right.get()})
    if (child) node->children.push_back(child);
  return node;
}

struct Summary {
  long sum = 0;
  const TreeNode* deepest = nullptr;
  int height = 0;
  bool isOdd = false;
};

struct Bounds {
  double low, high, weight;
};

struct RHIZOME_KERNEL TreeQueries {
  std::unique_ptr<TreeNode> root = unevenTree(0, 300);
  std::vector<std::array<long, 13>> results = std::vector<std::array<long, 13>>(40);

  static int sum(const TreeNode* node, int low, int high) {
    if (!node) return 0;
    if (node->key < low) return sum(node->right.get(), low, high);
    if (node->key > high) return sum(node->left.get(), low, high);
    return sum(node->left.get(), low, high) + node->key + sum(node->right.get(), low, high);
  }

  static int largestBelow(const TreeNode& node, int limit) {
    int best = node.key < limit ? node.key : -5;
    for (const TreeNode* child : node.children) best = std::max(best, largestBelow(*child, limit));
    return best;
  }

  /// One result counts twice, and one may be dropped, so neither can go into a running total.
  static unsigned uneven(const TreeNode* node, int pick) {
    if (!node) return 1;
    const unsigned left = uneven(node->left.get(), pick);
    const unsigned right = uneven(node->right.get(), pick);
    if (node->key % 5 == pick) return left + 3;
    unsigned total = right;
    for (int copy = 0; copy < node->key % 3; ++copy) total += left;
    return total;
  }

  static int height(const TreeNode* node) {
    return node ? 1 + std::max(height(node->left.get()), height(node->right.get())) : 0;
  }

  static void hashInOrder(const TreeNode* node, int high, unsigned& hash) {
    if (!node) return;
    hashInOrder(node->left.get(), high, hash);
    if (node->key > high) return;
    hash = hash * 31 + node->key;
    hashInOrder(node->right.get(), high, hash);
  }

  static void tally(const TreeNode* node, const Bounds& bounds, int& count, float& sum) {
    if (!node) return;
    if (node->key >= bounds.low) ++count, sum = sum / 2 + float(node->key);
    if (node->key > bounds.low) tally(node->left.get(), bounds, count, sum);
    if (node->key < bounds.high) tally(node->right.get(), bounds, count, sum);
  }

  /// Returns the members of its callee's result, but in each other's places.
  static std::pair<long, long> crossed(const TreeNode* node) {
    if (!node->left) return {node->key, -1};
    const auto [first, second] = crossed(node->left.get());
    return {second, first};
  }

  static Summary summarize(const TreeNode* node, Bounds bounds) {
    if (!node || node->key > bounds.high + 100) return {};
    const Summary left = summarize(node->left.get(), bounds);
    bounds.weight += 1;
    const Summary right = summarize(node->right.get(), bounds);
    const Summary& higher = left.height > right.height ? left : right;
    return {left.sum + right.sum + long(bounds.weight + bounds.low), higher.deepest ? higher.deepest : node,
            higher.height + 1, left.isOdd == right.isOdd};
  }

  /// Its two references are one object in the calls on the right.
  static void aliased(const TreeNode* node, int& first, int& second) {
    if (!node) return;
    int own = node->key;
    aliased(node->left.get(), own, second);
    aliased(node->right.get(), own, own);
    first = (first + own) % 1009;
    second = (second * 2 + first) % 1009;
  }

  void gpuMethod() {
    const int low = static_cast<int>(globalId()) * 7;
    unsigned hash = 1;
    hashInOrder(root.get(), low, hash);
    const Summary summary = summarize(root.get(), {double(low), low + 20.0, 0});
    int first = low;
    int second = 2;
    aliased(root.get(), first, second);
    int count = 0;
    float halved = 0;
    tally(root.get(), {double(low), low + 30.0, 0}, count, halved);
    results[globalId()] = {count,
                           long(halved),
                           crossed(low % 2 ? root.get() : root->right.get()).first,
                           sum(root.get(), low, low * 2),
                           largestBelow(*root, low),
                           uneven(root.get(), low % 5),
                           height(root.get()),
                           hash,
                           summary.sum,
                           summary.deepest ? summary.deepest->key : -1,
                           summary.height * 2 + summary.isOdd,
                           first,
                           second};
  }
};

TEST(SavedCalls, OverATreeWithEachKindOfResult) { EXPECT_TRUE(RunsLikeHost(TreeQueries(), 40)); }

struct RHIZOME_KERNEL IndexedTree {
  struct Node {
    int left, right, value;
  };
  std::vector<Node> nodes;
  int total = 0;

  int sum(int index) const {
    return index < 0 ? 0 : sum(nodes[index].left) + nodes[index].value + sum(nodes[index].right);
  }
  void gpuMethod() { total = sum(0); }
};

TEST(SavedCalls, EndlessTailCallsAndBadIndicesAreStillFaults) {
  IndexedTree kernel{{{1, 2, 5}, {-1, -1, 7}, {3, -1, 9}, {-1, -1, 11}}};
  EXPECT_TRUE(RunsLikeHost(kernel));
  kernel.nodes[3].left = 3;
  EXPECT_THAT(messageOf<KernelFault>([&] { testDevice().run(kernel, 1, {.stackBytes = 4096}); }),
              HasSubstr("stackBytes"));
  kernel.nodes[3].left = 77;
  EXPECT_THAT(messageOf<KernelFault>([&] { testDevice().run(kernel); }), HasSubstr("77"));
}

struct UnwindCounter {
  int& count;
  ~UnwindCounter() { ++count; }
};

/// What is thrown from the bottom passes some levels, whose partial totals must be lost, and their writes kept.
int addUntilCaught(int depth, int catcher, int& unwound) {
  const UnwindCounter counted{unwound};
  if (depth == 0) throw catcher;
  if (depth != catcher) return depth + addUntilCaught(depth - 1, catcher, unwound);
  int inner = 0;
  try {
    return depth + addUntilCaught(depth - 1, catcher, inner);
  } catch (const int thrown) {
    return 1000 * thrown + inner;
  }
}

int addWithoutCleanup(int depth, int thrower) {
  if (depth == thrower) throw depth;
  return depth == 0 ? 0
                    : addWithoutCleanup(depth - 1, thrower) + depth + addWithoutCleanup(depth % 2 * (depth / 4), -1);
}

/// Its array lies between the frames of its other locals.
int withArrays(int depth, int* above) {
  if (depth == 0) return *above;
  auto* own = static_cast<int*>(__builtin_alloca(depth * sizeof(int)));
  int fixed[6];
  std::fill_n(own, depth, depth);
  std::iota(fixed, fixed + 6, *above);
  const int rest = withArrays(depth - 1, depth % 2 ? own + depth / 2 : fixed + depth % 6);
  *above += own[depth / 2] + fixed[rest % 6];
  return (rest * 3 + *above) % 1009;
}

TEST(SavedCalls, WithExceptionsAndArraysInTheirFrames) {
  EXPECT_TRUE(MapsLikeHost(depthsUpTo(24), [](int n) {
    std::array<int, 5> results{};
    try {
      results[0] = addUntilCaught(20, n, results[1]);
    } catch (int) {
      results[0] = -1;
    }
    try {
      results[2] = addWithoutCleanup(12, n);
    } catch (const int thrown) {
      results[2] = -thrown;
    }
    results[3] = withArrays(n, &results[4]);
    return results;
  }));
}

struct RHIZOME_KERNEL BarrierAtEachLevel {
  std::vector<int> sums = std::vector<int>(32);

  static int passRound(int* places, int depth) {
    if (depth == 0) return 0;
    places[localId()] = depth * static_cast<int>(globalId());
    barrier();
    const int taken = places[(localId() + depth) % groupSize()];
    barrier();
    return passRound(places, depth - 1) % 1009 * 2 + taken + static_cast<int>(bare(localId()));
  }

  void gpuMethod() {
    RHIZOME_SHARED int places[16];
    sums[globalId()] = passRound(places, 12);
  }
};

TEST(SavedCalls, OutliveBarriers) { EXPECT_TRUE(RunsLikeHost(BarrierAtEachLevel(), Range(32).groupedBy(16))); }

}  // namespace
}  // namespace rhizome::testing
