// `__int128` and `_Float16`, as fields and in arithmetic.
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/mapping.hpp"

namespace rhizome::testing {
namespace {

using Int128 = __int128;
constexpr Int128 twoToThe100 = Int128{1} << 100;

struct RHIZOME_KERNEL OtherNumbers {
  enum class Tag : Int128 { Far = twoToThe100 };
  struct Cell {
    _Float16 weight;
    Int128 sum;
    Int128 narrow : 90;
  };

  Int128 factor = -twoToThe100 - 3;
  _Float16 gain = 1.5;
  Tag tag = Tag::Far;
  std::vector<Cell> cells = std::vector<Cell>(64, {0.25, twoToThe100, -5});

  void gpuMethod() {
    Cell& cell = cells[globalId()];
    cell.weight = cell.weight * gain + static_cast<_Float16>(globalId());
    cell.sum += factor / (globalId() + 1) + static_cast<Int128>(tag);
    cell.narrow *= Int128{1} << 70;
  }
};

class WideAndHalf : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, WideAndHalf, allWays, nameOfWay);

TEST_P(WideAndHalf, TravelAsFields) {
  OtherNumbers kernel;
  OtherNumbers expected;
  launch(kernel, 64);
  Device::host().run(expected, 64);
  EXPECT_TRUE(compare(expected, kernel).ok()) << compare(expected, kernel);
  EXPECT_TRUE(kernel.cells[0].sum == twoToThe100 - 3 && kernel.cells[2].weight == _Float16{2.375});
}

TEST(WideAndHalfNumbers, AreSerializedAndComparedInFull) {
  const OtherNumbers original;
  const Graph<OtherNumbers> copy = deserialize<OtherNumbers>(serialize(original));
  EXPECT_TRUE(compare(original, *copy).ok());
  copy->factor += twoToThe100;
  copy->gain = std::bit_cast<_Float16>(std::uint16_t{0x3e01});
  copy->cells[1].narrow += Int128{1} << 80;
  EXPECT_THAT(::testing::PrintToString(compare(original, *copy)),
              ::testing::AllOf(::testing::HasSubstr("-1267650600228229401496703205379"),
                               ::testing::HasSubstr("1.5009766"), ::testing::HasSubstr("cells[1].narrow")));
  EXPECT_TRUE(compare(original.gain, copy->gain, {.ulps = 1}).ok());
}

TEST(WideAndHalfNumbers, EveryHalfComputesAsOnTheHost) {
  std::vector<std::uint16_t> inputs(1 << 16);
  std::iota(inputs.begin(), inputs.end(), 0);
  EXPECT_TRUE(MapsLikeHost(inputs, [](std::uint16_t bits) {
    const auto x = std::bit_cast<_Float16>(bits);
    const auto y = std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits * 40503U));
    const double midway = (double{x} + double{std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits + 1))}) / 2;
    const std::array<_Float16, 10> halves{x + y,
                                          x / y,
                                          x * y - x,
                                          -x,
                                          x < y ? x : y,
                                          static_cast<_Float16>(midway),
                                          static_cast<_Float16>(midway * (1 + 0x1p-40)),
                                          static_cast<_Float16>(static_cast<float>(midway)),
                                          static_cast<_Float16>(float{x} * 1.001F),
                                          static_cast<_Float16>(bits * 3 - 100'000)};
    return std::tuple(halves, float{x}, __builtin_isfinite(x) ? static_cast<int>(x) : 0, __builtin_isnormal(x) != 0);
  }));
}

}  // namespace
}  // namespace rhizome::testing
