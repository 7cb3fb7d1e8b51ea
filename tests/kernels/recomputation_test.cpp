// A value that a recursive call does not save is computed again before anything uses it.
#include <algorithm>
#include <array>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::recomputation {

struct RHIZOME_KERNEL SortMany {
  std::vector<std::uint64_t> hashes = std::vector<std::uint64_t>(200);

  void gpuMethod() {
    std::array<int, 300> numbers{};
    for (std::uint64_t next = globalId() * 2654435761U; int& number : numbers)
      number = static_cast<int>(next++ * 0x9E3779B97F4A7C15 >> 59);
    // The first thing after its recursive call is a branch on such a value.
    std::sort(numbers.begin(), numbers.end(), std::greater());
    for (const int number : numbers) hashes[globalId()] = hashes[globalId()] * 31 + number;
  }
};

TEST(Recomputation, PrecedesTheFirstInstructionAfterACall) { EXPECT_TRUE(RunsLikeHost(SortMany(), 200)); }

}  // namespace rhizome::testing::recomputation
