// A mirror's buffer: its free space, its cache, and when its writes are sent.
#include "runtime/mirror/arenas.hpp"
#include "tests/mirror/fake_device.hpp"

namespace rhizome::runtime::testing {

class MirrorBuffers : public ::testing::Test {
 protected:
  AddressRange allocate(std::uint64_t size) {
    const AddressRange allocation = buffer.allocate(size);
    buffer.reserve();
    return allocation;
  }
  int onDevice(Address address) { return buffer.device().downloadValue<int>(address); }

  FakeDevice device;
  mirror::MirrorBuffer buffer{device, 512};
};

TEST_F(MirrorBuffers, ReuseFreedSpaceAndLowerTheirTop) {
  const AddressRange first = allocate(64), second = allocate(32), third = allocate(16);
  buffer.free(first);
  EXPECT_EQ(allocate(48).start, first.start);
  EXPECT_EQ(allocate(32).start, third.end);
  buffer.free(AddressRange::of(third.end, 32));
  buffer.free(second);
  buffer.free(third);
  EXPECT_EQ(buffer.top(), first.start + 48);
}

TEST_F(MirrorBuffers, JoinNeighbouringEditsAndAnswerFromTheCache) {
  const Address start = allocate(4096).start;
  for (int index = 0; index < 100; ++index) buffer.write(start + index * sizeof index, index);
  EXPECT_EQ(buffer.read<int>(start + 40), 10);
  EXPECT_EQ(device.transfers, 0);
  buffer.flush();
  EXPECT_EQ(device.transfers, 1);
  buffer.invalidate(allAddresses);
  EXPECT_EQ(buffer.read<int>(start + 40), 10);
  EXPECT_EQ(device.transfers, 2);
}

TEST_F(MirrorBuffers, RefuseToReadOutsideWhatIsAllocated) {
  EXPECT_THROW(std::ignore = buffer.read<int>(0), CopyError);
  EXPECT_THROW(std::ignore = buffer.read<int>(allocate(16).end), CopyError);
  EXPECT_THROW(allocate(device.info().maxAllocation), TooLarge);
}

TEST_F(MirrorBuffers, KeepTheOrderOfUploadsEditsAndReads) {
  const std::vector<int> ones(64, 1);
  const Address start = allocate(256).start;
  buffer.write(start, 5);
  buffer.upload(Upload{start, std::as_bytes(std::span(ones))});
  EXPECT_EQ(buffer.read<int>(start), 1);
  buffer.upload(Upload{start, std::as_bytes(std::span(ones))});
  buffer.write(start + 4, 7);
  EXPECT_EQ(onDevice(start + 4), 7);
}

TEST_F(MirrorBuffers, LeaveOutSkippedUploads) {
  const std::vector<int> ones(64, 1);
  const Address start = allocate(256).start;
  buffer.upload(Upload{start, std::as_bytes(std::span(ones))});
  buffer.skipUpload(AddressRange::of(start + 4, 248));
  buffer.flush();
  EXPECT_EQ(buffer.timer.stats.bytesToDevice, 8U);
  EXPECT_EQ(onDevice(start + 252), 1);
}

TEST_F(MirrorBuffers, KeepTheirContentsWhenTheyGrowAndWhenRestored) {
  const AddressRange small = allocate(16);
  buffer.write(small.start, 3);
  AddressRanges saved;
  saved.add(small);
  buffer.save(saved);
  buffer.write(small.start, 4);
  allocate(8 << 20);
  EXPECT_EQ(onDevice(small.start), 4);
  buffer.restore();
  EXPECT_EQ(onDevice(small.start), 3);
}

TEST(DeviceBuffers, LeaveTheirMemoryForTheNextUnlessTheDriverFailed) {
  FakeDevice device;
  PhaseTimer timer;
  const auto use = [&](DeviceBuffer::Lifetime lifetime, Address readAt) {
    DeviceBuffer buffer(device, timer, lifetime);
    buffer.reserve(2 << 20);
    std::ignore = buffer.downloadValue<int>(readAt);
  };
  use(DeviceBuffer::Lifetime::OneLaunch, 0);
  use(DeviceBuffer::Lifetime::Mirror, 0);
  EXPECT_THROW(use(DeviceBuffer::Lifetime::OneLaunch, 1 << 30), DriverError);
  EXPECT_EQ(device.allocations, 1);
  use(DeviceBuffer::Lifetime::OneLaunch, 0);
  EXPECT_EQ(device.allocations, 2);
}

TEST_F(MirrorBuffers, KeepAnArenaOnlyWhileABlockLivesInIt) {
  const mirror::ResidencyMap residents;
  mirror::Arenas arenas(buffer);
  arenas.open(4096, 1 << 20, 1, residents);
  const Address first = arenas.address();
  const Address block = first + format::planArena(4096, 1, 0).regionOffset(format::commonRegion);
  const auto setBlock = [&](format::BlockHeader::State state) {
    buffer.write(block, format::BlockHeader{20, 2, 0, {}, state});
    buffer.write(first + offsetof(format::ArenaHeader, regions[format::commonRegion]), std::uint64_t{48});
  };
  setBlock(format::BlockHeader::State::Live);
  arenas.open(4096, 1 << 20, 1, residents);
  EXPECT_NE(arenas.address(), first);
  ASSERT_EQ(arenas.liveBlocks().size(), 1U);
  EXPECT_EQ(arenas.liveBlocks()[0].size, 20U);

  setBlock(format::BlockHeader::State{});
  EXPECT_THROW(std::ignore = arenas.liveBlocks(), DeviceError);
  setBlock(format::BlockHeader::State::Freed);
  arenas.open(4096, 1 << 20, 1, residents);
  EXPECT_EQ(arenas.address(), first);
}

}  // namespace rhizome::runtime::testing
