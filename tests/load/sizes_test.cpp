// Arrays whose offsets need more than 32 bits, and graphs that no buffer can hold.
#include <sys/mman.h>

#include <cstdint>
#include <span>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct RHIZOME_KERNEL Invert {
  std::span<std::uint8_t> bytes;
  std::vector<std::uint64_t> after = std::vector<std::uint64_t>(1 << 16);  ///< It may lie past 4 GiB itself.

  void gpuMethod() {
    const std::size_t item = globalId();
    bytes[item] = ~bytes[item];
    if (bytes.size() - item <= after.size()) after[bytes.size() - item - 1] = item;
  }
};

TEST(Sizes, PastTheLargestBufferAreRefusedUnread) {
  const Device device = testDevice();
  const std::size_t largest = device.info().maxAllocation;
  // Reading any of it would end the process.
  void* const unreadable = mmap(nullptr, 2 * largest, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(unreadable, MAP_FAILED);
  Invert kernel{{static_cast<std::uint8_t*>(unreadable), 2 * largest}};
  const auto namesBothSizes = AllOf(HasSubstr("needs a buffer of " + std::to_string(2 * largest).substr(0, 3)),
                                    HasSubstr("is " + std::to_string(largest) + " bytes"));
  EXPECT_THAT(messageOf<DeviceError>([&] { device.run(kernel); }), namesBothSizes);
  EXPECT_THAT(messageOf<DeviceError>([&] { Mirror(device).run(kernel); }), namesBothSizes);
  munmap(unreadable, 2 * largest);
}

TEST(Huge, ArraysAndRangesPassFourBillion) {
  constexpr std::size_t size = (std::size_t{1} << 32) + 1'000'003;
  const auto valueAt = [](std::size_t index) { return static_cast<std::uint8_t>(index % 251); };
  std::vector<std::uint8_t> bytes(size);
  for (std::size_t index = 0; index < size; ++index) bytes[index] = valueAt(index);
  const auto countRight = [&](std::uint8_t flipped) {
    std::size_t right = 0;
    for (std::size_t index = 0; index < size; ++index) right += (bytes[index] ^ flipped) == valueAt(index) ? 1 : 0;
    return right;
  };

  Invert kernel{bytes};
  testDevice().run(kernel, size);
  EXPECT_EQ(countRight(0xFF), size);
  EXPECT_EQ(kernel.after.front(), size - 1);

  Mirror mirror(testDevice());
  mirror.run(kernel, size);
  mirror.pull();
  EXPECT_EQ(countRight(0), size);
  EXPECT_THAT(messageOf<KernelFault>([&] { testDevice().run(kernel, size + 1); }),
              HasSubstr("index " + std::to_string(size) + " is out of range"));
}

}  // namespace
}  // namespace rhizome::testing
