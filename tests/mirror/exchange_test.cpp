// What goes into a mirror and comes out again, with the test in the kernel's place.
#include "rhizome/rhizome.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/mirror/eviction.hpp"
#include "runtime/mirror/headers.hpp"
#include "runtime/mirror/launch.hpp"
#include "runtime/mirror/pull.hpp"
#include "runtime/mirror/pull_plan.hpp"
#include "runtime/mirror/resident_roots.hpp"
#include "tests/mirror/fake_device.hpp"

namespace rhizome::runtime::testing {

struct Entry {
  std::vector<int> values;
  std::string note;  ///< No kernel names it.
};

struct RHIZOME_KERNEL Count {
  std::vector<Entry> entries;
  std::vector<int> others{1, 2};
  void gpuMethod() { entries[globalId()].values[0] += others[0]; }
};

class MirrorParts : public ::testing::Test {
 protected:
  void hold(std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) kernel.entries.push_back({std::vector<int>(3, index), "note"});
    launch();
  }
  void launch() {
    std::unique_lock lock(device.mutex());
    state.buffer.startCall(Phase::Serialize);
    Cancellation never({}, "");
    launchResident(state, cache, lock, {detail::anyKernel(&kernel), detail::MirroredKernel::Form::One, false}, 1, {},
                   never);
  }
  template <class T>
  Region wholeRegionOf(const T& object) {
    const TypeHandle type = findType(&detail::typeRoot<T>);
    return rootsOf(type.module->plans(nullptr), type.type, &object).front();
  }
  template <class T>
  void push(const T& object) {
    mirror::push(state, heldRegionsOf(state, wholeRegionOf(object)));
    state.buffer.flush();
  }
  /// Writes as a kernel would, past the host's cache.
  template <class T>
  void setOnDevice(Address address, T value) {
    state.buffer.device().upload(std::array{Upload{address, std::as_bytes(std::span(&value, 1))}});
    state.buffer.invalidate(AddressRange::of(address, sizeof value));
    state.residents.written.add(AddressRange::of(address, sizeof value));
    for (const auto& array : state.residents.packed()) array->mayBeReshaped = true;
  }
  Address deviceAddressOf(const void* host) {
    return addressOf(host) + state.residents.atHost(addressOf(host))->shift();
  }
  /// By the device's own pointer, so that nothing is unpacked.
  Address rowOf(std::size_t index) { return state.buffer.read<Address>(deviceAddressOf(&kernel.entries[index])); }
  [[nodiscard]] std::size_t residentCount() const { return state.residents.listOnDevice().size(); }

  Count kernel;
  FakeDevice device;
  mirror::MirrorState state{findType(&detail::kernelRoot<Count>).module, device};
  mirror::LaunchCache cache{state};
};

TEST_F(MirrorParts, ALaunchCompilesWithoutTheDevicesLockAndIsThenCached) {
  hold(3);
  EXPECT_FALSE(device.wasLockedWhileCompiling);
  EXPECT_EQ(state.buffer.read<int>(rowOf(2)), 2);
  launch();
  EXPECT_EQ(state.buffer.timer.stats.bytesToDevice, 0U);
}

TEST_F(MirrorParts, ALaunchMarksOnlyWhatTheKernelMayWrite) {
  hold(3);
  EXPECT_TRUE(state.residents.written.contains(rowOf(1)));
  EXPECT_FALSE(state.residents.written.contains(deviceAddressOf(kernel.others.data())));
}

TEST_F(MirrorParts, TheViewOmitsMembersThatNoKernelNames) {
  hold(3);
  const Plan& entry = state.plans().of(findType(&detail::typeRoot<Entry>).type);
  EXPECT_EQ(mirror::omittedOffsetsOf(state.plans(), entry)->opaque,
            (std::vector{AddressRange{sizeof(std::vector<int>), sizeof(Entry)}}));
  EXPECT_TRUE(state.residents.hostOnly.contains(deviceAddressOf(&kernel.entries[1].note)));
  EXPECT_FALSE(state.residents.holdsSlot(addressOf(&kernel.entries[1].note)));
}

TEST_F(MirrorParts, APartialPullIsIncompleteIfAKernelMovedABlockElsewhere) {
  hold(2);
  const auto isComplete = [&] {
    const std::vector<Region> entries = heldRegionsOf(state, wholeRegionOf(kernel.others));
    mirror::Packing packing(state, Rows::Packed);
    return mirror::PullPlan(state, packing, entries).isComplete;
  };
  EXPECT_TRUE(isComplete());
  using Pointers = std::array<Address, 3>;
  const Address row = deviceAddressOf(&kernel.entries[1].values), others = deviceAddressOf(&kernel.others);
  const auto first = state.buffer.read<Pointers>(row), second = state.buffer.read<Pointers>(others);
  setOnDevice(row, second);
  setOnDevice(others, first);
  EXPECT_FALSE(isComplete());
  pullEverything(state);
  EXPECT_EQ(kernel.others, std::vector(3, 1));
  EXPECT_EQ(kernel.entries[1].values, (std::vector{1, 2}));
}

TEST_F(MirrorParts, APushDropsTheBlocksThatTheHostReplaced) {
  hold(3);
  const std::size_t before = residentCount();
  kernel.entries[0].values.assign(50, 9);
  kernel.entries.pop_back();
  push(kernel.entries);
  EXPECT_EQ(residentCount(), before - 1);
  EXPECT_EQ(state.buffer.read<int>(rowOf(0) + 49 * sizeof(int)), 9);
}

TEST_F(MirrorParts, ALongArrayStaysPackedThroughPushPullAndForget) {
  hold(2000);
  const std::size_t few = residentCount();
  EXPECT_LT(few, 10U);
  kernel.entries[7].values[1] = -1;
  push(kernel);
  EXPECT_EQ(state.buffer.read<int>(rowOf(7) + sizeof(int)), -1);

  kernel.entries[1999].values.resize(40, 5);
  push(kernel);
  setOnDevice(rowOf(1999) + 39 * sizeof(int), 6);
  kernel.entries[1999].note = "changed on the host";
  state.residents.written.add(state.residents.packed().at(0)->holder());
  pullEverything(state);
  EXPECT_EQ(kernel.entries[1999].values.back(), 6);
  EXPECT_EQ(kernel.entries[1999].note, "changed on the host");
  EXPECT_EQ(residentCount(), few);

  mirror::forget(state, wholeRegionOf(kernel));
  EXPECT_TRUE(state.residents.packed().empty());
  EXPECT_TRUE(state.residents.unsent.empty());
  EXPECT_LT(state.buffer.top(), 4096U);
}

TEST_F(MirrorParts, ALookupInARowUnpacksItsArrayInPlace) {
  hold(2000);
  const std::size_t few = residentCount();
  const Address row = rowOf(1500);
  EXPECT_EQ(deviceAddressOf(kernel.entries[1500].values.data()), row);
  EXPECT_EQ(residentCount(), few + 2000);
  mirror::forget(state, wholeRegionOf(kernel));
  EXPECT_LT(state.buffer.top(), 4096U);
}

TEST_F(MirrorParts, UnpackedRowsMoveToGetTheirHeaders) {
  hold(2000);
  std::ignore = deviceAddressOf(kernel.entries[0].values.data());
  mirror::addHeaders(state);
  EXPECT_EQ(state.headerOf(rowOf(1500)).size, 3 * sizeof(int));
  EXPECT_EQ(state.buffer.read<int>(rowOf(1500)), 1500);
}

TEST_F(MirrorParts, APackedArrayThatAKernelReshapedComesBackRowByRow) {
  hold(2000);
  setOnDevice(deviceAddressOf(&kernel.entries[3].values) + sizeof(Address), rowOf(3) + sizeof(int));
  pullEverything(state);
  EXPECT_EQ(kernel.entries[3].values, std::vector{3});
  EXPECT_TRUE(state.residents.packed().empty());
}

struct RHIZOME_KERNEL Grow {
  std::vector<int> values;
  void gpuMethod() { values.push_back(1); }
};

TEST(LaunchLoop, GrowsTheScratchMemoryUntilItSufficesAndRemembersThat) {
  const TypeHandle kernel = findType(&detail::kernelRoot<Grow>);
  const std::vector<format::Reason>& reasons = kernel.module->catalog().reasons;
  const auto full =
      std::ranges::find(reasons, format::Reason::Kind::ArenaFull, &format::Reason::kind) - reasons.begin();
  int attempts = 0;
  FakeDevice device;
  device.body = [&](std::byte* buffer, std::span<const KernelArgument> /*arguments*/) {
    if (++attempts == 1)
      store(buffer + format::headerAddress,
            format::FaultRecord{1, static_cast<std::uint32_t>(full), format::none, 0, {}, {}, {}});
  };
  CompiledKernel& compiled = device.compile(kernel, kernel.program->versions.front(), 0);
  const format::HeapHeader header{};
  const Upload upload{format::headerAddress, std::as_bytes(std::span(&header, 1))};
  PhaseTimer timer;
  std::unique_lock lock(device.mutex());
  DeviceBuffer buffer(device, timer, DeviceBuffer::Lifetime::OneLaunch);
  UploadedInput input(buffer, 1024, {&upload, 1});
  EXPECT_FALSE(launch(device, {kernel, compiled.code, 1, {}, 512, {}, {}, {}, {}}, input, lock, timer).fault.claimed);
  EXPECT_EQ(attempts, 2);
  EXPECT_EQ(compiled.scratchSizes.arenaBytes, 32U << 20);
}

}  // namespace rhizome::runtime::testing
