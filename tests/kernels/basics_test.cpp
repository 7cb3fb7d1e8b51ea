// Everyday C++ gives the host's results: control flow, integers, constants, pointers, names and layout.
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "tests/kernels/mapping.hpp"
#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

int tangled(int seed) {
  int total = 0;
  int calls = 0;
  const auto noted = [&calls](bool value) { return ++calls > 0 && value; };
  for (int outer = 0; outer < 9; ++outer) {
    if (noted(outer == seed % 7) || (noted(seed % 2 == 0) && noted(outer > 6))) continue;
    int inner = seed;
    do {
      switch (inner % 5) {
        case 0: total += 3; [[fallthrough]];
        case 1: total ^= outer; break;
        case 2: continue;
        case 3: goto next;
        default:
          if (total > 90) return -total;
      }
      total += inner;
    } while ((inner /= 3) > 0);
  next:
    total -= outer & 1;
  }
  return total * 100 + calls;
}

TEST(Basics, ControlFlowKeepsItsOrderAndSideEffects) {
  std::vector<int> seeds(120);
  for (int next = 0; int& seed : seeds) seed = next++;
  EXPECT_TRUE(MapsLikeHost(seeds, [](int seed) { return tangled(seed); }));
}

TEST(Basics, IntegersKeepTheirWidthAndSign) {
  const std::vector<std::int64_t> values = {0, 1, -1, 127, -129, 65'535, -2'147'483'648, 0x7654'3210'fedc'ba98};
  EXPECT_TRUE(MapsLikeHost(values, [](std::int64_t wide) {
    const auto bits = static_cast<std::uint64_t>(wide);
    const auto byte = static_cast<std::int8_t>(wide);
    const auto word = static_cast<std::uint16_t>(wide);
    return std::array<std::uint64_t, 10>{std::uint64_t(wide / -7),
                                         std::uint64_t(wide % 1000),
                                         bits / 7,
                                         std::uint64_t(wide >> 33),
                                         bits >> 33,
                                         bits * 0x9e37'79b9'7f4a'7c15,
                                         std::uint64_t(byte >> 1),
                                         std::uint16_t(word << 9),
                                         std::rotl(bits, byte),
                                         std::uint64_t(std::cmp_less(byte, word))};
  }));
}

TEST(Basics, ConstantsArriveBitForBit) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 2, 3, 4, 5, 6}, [](int which) {
    using Double = std::numeric_limits<double>;
    using Float = std::numeric_limits<float>;
    static constexpr double table[] = {-0.0, 0.1,   Double::denorm_min(), Double::max(), -Double::infinity(),
                                       1e23, 1 / 3.};
    const float chosen = which == 0 ? Float::quiet_NaN() : which == 1 ? 16'777'215.F : Float::lowest();
    return std::array<std::uint64_t, 3>{std::bit_cast<std::uint64_t>(table[which]),
                                        std::bit_cast<std::uint32_t>(chosen),
                                        std::uint64_t(which < 3 ? INT64_MIN : INT64_MAX - which)};
  }));
}

struct RHIZOME_KERNEL EscapeTimes {
  std::vector<int> times = std::vector<int>(96 * 64);

  void gpuMethod() {
    const double re = -2 + globalId(0) / 37.0;
    const double im = -1 + globalId(1) / 31.0;
    int& time = times[globalId(1) * 96 + globalId(0)];
    for (double x = 0, y = 0; time < 2000 && x * x + y * y < 4; ++time)
      y = 2 * y * std::exchange(x, x * x - y * y + re) + im;
  }
};

TEST(Basics, ChaoticArithmeticIsNotFused) { EXPECT_TRUE(RunsLikeHost(EscapeTimes(), Range(96, 64))); }

TEST(Basics, VectorTypesAreExact) {
  const std::vector<float2> inputs = {{3, 4}, {0, 0}, {-1e-3F, 7.7F}, {1e10F, 1 / 3.F}};
  EXPECT_TRUE(MapsLikeHost(inputs, [](float2 in) {
    const float2 unit = normalize(in);
    const double3 normal = cross(double3{in.x, in.y, 1}, double3{unit.y, 2, unit[in.x > 0]});
    return double4{normal.x, normal.y, normal.z, length(in)} / 3;
  }));
}

constexpr int primes[] = {2, 3, 5, 7, 11, 13};

[[gnu::noinline]] int weightedSum(const int* values, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i] * (i + 1);
  return sum;
}

struct RHIZOME_KERNEL ThreeHomes {
  int field[6] = {9, 8, 7, 6, 5, 4};
  std::vector<int> sums = std::vector<int>(300'000);  // So many that their stacks take several waves.

  void gpuMethod() {
    const int id = static_cast<int>(globalId());
    int local[64];
    for (int i = 0; i < 64; ++i) local[i] = id ^ i;
    const int* homes[] = {field, local + id % 50, primes};
    sums[id] = weightedSum(homes[id % 3], 6) + weightedSum(local, id % 5);
  }
};

TEST(Basics, OnePointerMayLeadToAFieldALocalOrAConstant) { EXPECT_TRUE(RunsLikeHost(ThreeHomes(), 300'000)); }

template <class T>
struct RHIZOME_KERNEL JaggedTotals {
  std::vector<std::vector<T>> rows{{1, 2, 3}, {}, {100, 101, 102, 103, 104}, {7}};
  std::vector<T> totals = std::vector<T>(4);

  void gpuMethod() {
    for (T& value : rows[globalId()]) value = totals[globalId()] += value;
  }
};

TEST(Basics, JaggedRowsMayHaveAnyLengthAndType) {
  EXPECT_TRUE(RunsLikeHost(JaggedTotals<std::uint8_t>(), 4));
  EXPECT_TRUE(RunsLikeHost(JaggedTotals<short>(), 4));
  EXPECT_TRUE(RunsLikeHost(JaggedTotals<double>(), 4));
}

struct ReservedWords {
  char kernel = 1;
  double global = 2;
  short half = 3;

  int dot(int local) const { return local * half; }
};

class RHIZOME_KERNEL AwkwardNames : ReservedWords {
 public:
  void gpuMethod() {
    const int constant = dot(kernel);
    for (auto& [uint, read_only] : mixed_) read_only += uint++ * half * constant;
    ReservedWords::half = static_cast<short>(global * float4.any);
  }

 private:
  struct Padded {
    char tag;
    long amount;
  };

  float half = 0.5F;  // Hides the base's.
  Padded mixed_[3] = {{1, 10}, {2, 20}, {3, 30}};
  struct {
    bool all = true;
    unsigned any : 5 = 21;
  } float4;
};

TEST(Basics, NamesAndPaddingDoNotMatter) { EXPECT_TRUE(RunsLikeHost(AwkwardNames())); }

}  // namespace
}  // namespace rhizome::testing
