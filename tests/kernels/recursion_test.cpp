// Recursion of each kind, and the stack that it grows.
#include <functional>
#include <memory>

#include "tests/kernels/mapping.hpp"
#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

int ackermann(int m, int n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }

std::pair<double, bool> evenLevel(int depth, float scale);
long oddLevel(int depth) { return depth == 0 ? 1 : long(evenLevel(depth - 1, 1.5F).first) + oddLevel(depth / 2); }
std::pair<double, bool> evenLevel(int depth, float scale) {
  if (depth == 0) return {scale, true};
  const auto [half, flag] = evenLevel(depth / 2, scale + 1);
  return {half * scale + double(oddLevel(depth - 1) % 100), !flag};
}

/// Each level has an array whose size it is told, and writes into that of the level above.
void fillUpwards(int size, int* above) {
  if (size == 0) return;
  auto* own = static_cast<int*>(__builtin_alloca(size * sizeof(int)));
  std::fill_n(own, size, size);
  fillUpwards(size - 1, own);
  for (int i = 0; i < size; ++i) *above += own[i];
}

TEST(Recursion, DirectMutualAndThroughAFunctionObject) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 2, 5, 9}, [](int n) {
    int filled = 0;
    fillUpwards(n, &filled);
    const std::function<long(int)> paths = [&](int left) { return left < 2 ? 1 : paths(left - 1) + paths(left - 2); };
    const auto [level, flag] = evenLevel(n, 2);
    return std::array<double, 5>{double(ackermann(2, n)), level, double(flag), double(filled), double(paths(n))};
  }));
}

struct Branching {
  virtual ~Branching() = default;
  virtual int leaves() const { return 1; }
};
struct Fork : Branching {
  std::unique_ptr<Branching> left, right;
  int leaves() const override { return left->leaves() + right->leaves(); }
};

std::unique_ptr<Branching> growTree(int depth) {
  if (depth <= 0) return std::make_unique<Branching>();
  auto fork = std::make_unique<Fork>();
  fork->left = growTree(depth - 1);
  fork->right = growTree(depth - 2);
  return fork;
}

TEST(Recursion, BuildsWalksAndDestroysATree) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 4, 8}, [](int depth) { return growTree(depth)->leaves(); }));
}

struct RHIZOME_KERNEL Descent {
  long depth = 0;
  long result = 0;

  static constexpr unsigned line = __LINE__ + 1;
  static long descend(long n) { return n == 0 ? 1 : descend(n - 1) % 1009 * 31 + n; }
  void gpuMethod() { result = descend(depth); }
};

TEST(Recursion, GrowsTheStackUpToItsCap) {
  Descent kernel{.depth = 5000};
  testDevice().run(kernel);
  EXPECT_EQ(kernel.result, Descent::descend(5000));

  const auto fault = thrownBy<KernelFault>([&] { testDevice().run(kernel, 1, {.stackBytes = 4096}); });
  EXPECT_THAT(fault.what(), HasSubstr("stackBytes"));
  EXPECT_EQ(fault.line(), Descent::line);
}

}  // namespace
}  // namespace rhizome::testing
