// Kernels on a GPU with only what OpenCL demands: no `double`, no 64-bit atomics and no device-wide fence.
#include <atomic>
#include <cstdio>
#include <mutex>
#include <numeric>
#include <rhizome/algorithm.hpp>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::modest_gpu {

constexpr std::size_t items = 2000;

std::string lineOf(int line) { return "modest_gpu_test.cpp:" + std::to_string(line) + ":"; }

TEST(ModestGpu, AllocatesPrintsAndCatches) {
  ASSERT_EQ(testDevice().info().extensions.size(), 0U);
  std::vector<std::vector<std::size_t>> rows(items);
  ::testing::internal::CaptureStdout();
  testDevice().run(
      [&](std::size_t i) {
        try {
          for (std::size_t k = 0; k < i % 9; ++k) rows[i].push_back(i + k);
          if (i % 1000 == 7) throw std::out_of_range("row");
        } catch (const std::exception& error) {
          std::printf("%s %zu\n", error.what(), i);
        }
      },
      items);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "row 7\nrow 1007\n");
  for (std::size_t i = 0; i < items; ++i) {
    std::vector<std::size_t> expected(i % 9);
    std::iota(expected.begin(), expected.end(), i);
    ASSERT_EQ(rows[i], expected);
  }
}

TEST(ModestGpu, RunsWhatNeedsOnlyAtomicity) {
  std::atomic<unsigned> count = 0;
  std::atomic<unsigned> next = 0;
  std::vector<std::size_t> found(items);
  testDevice().run([&](std::size_t i) { found[i] = 0, ++count; }, items);
  testDevice().run([&](std::size_t i) { found[next++] = i; }, items);
  EXPECT_EQ(count, items);
  EXPECT_EQ(std::accumulate(found.begin(), found.end(), std::size_t{0}), items * (items - 1) / 2);

  std::atomic<int> greatest = 0;
  const auto raise = [&](int i) {
    for (int seen = greatest; seen < i && !greatest.compare_exchange_weak(seen, i);) continue;
  };
  testDevice().run(raise, items);
  EXPECT_EQ(greatest, items - 1);
}

struct RHIZOME_KERNEL LongAtomics {
  std::int64_t sum = 0, difference = 0, doubled = 0;
  std::uint64_t any = 0, all = ~0ULL, parity = 0, last = 0;

  void gpuMethod() {
    constexpr auto relaxed = std::memory_order_relaxed;
    const auto value = static_cast<std::int64_t>(globalId() * 0x1234'5678'9ULL) - (1LL << 40);
    std::atomic_ref(sum).fetch_add(value, relaxed);
    std::atomic_ref(difference).fetch_sub(value, relaxed);
    std::atomic_ref(any).fetch_or(1ULL << globalId() % 50, relaxed);
    std::atomic_ref(all).fetch_and(~(1ULL << globalId() % 50), relaxed);
    std::atomic_ref(parity).fetch_xor(value, relaxed);
    std::atomic_ref(last).store(1ULL << 33, relaxed);
    for (std::int64_t seen = 0; !std::atomic_ref(doubled).compare_exchange_weak(seen, seen + 2 * value, relaxed);)
      continue;
  }
};

TEST(ModestGpu, HasEveryAtomicOperationOnLongs) { EXPECT_TRUE(RunsLikeHost(LongAtomics(), items)); }

TEST(ModestGpu, RunsTheAlgorithms) {
  std::vector<std::int64_t> numbers(items);
  std::iota(numbers.rbegin(), numbers.rend(), 1);
  EXPECT_EQ(reduce(testDevice(), numbers), items * (items + 1) / 2);
  sort(testDevice(), numbers);
  EXPECT_TRUE(std::ranges::is_sorted(numbers));
}

TEST(ModestGpu, RefusesAHandOverByItsLine) {
  std::atomic<bool> isReady = false;
  int message = 0;
  int received = 0;
  constexpr int line = __LINE__ + 3;
  const auto handOver = [&](std::size_t i) {
    if (i == 0) message = 7;
    if (i == 0) isReady = true;
    if (i == items - 1 && isReady) received = message;
  };
  EXPECT_THAT(messageOf<DeviceError>([&] { testDevice().run(handOver, items); }),
              AllOf(HasSubstr(lineOf(line)), HasSubstr("fence")));

  std::mutex mutex;
  const auto guarded = [&] { mutex.lock(), ++message, mutex.unlock(); };
  EXPECT_THAT(messageOf<DeviceError>([&] { testDevice().run(guarded, items); }), HasSubstr(lineOf(__LINE__ - 1)));
}

TEST(ModestGpu, RefusesAHandOverWhoseAcquiringLoadIsUnused) {
  std::atomic<std::size_t> finished = 0;
  std::vector<int> parts(items);
  int sum = 0;
  const auto lastOneSums = [&](std::size_t i) {
    parts[i] = 1;
    if (finished.fetch_add(1, std::memory_order_release) != items - 1) return;
    std::ignore = finished.load(std::memory_order_acquire);
    sum = std::accumulate(parts.begin(), parts.end(), 0);
  };
  EXPECT_THAT(messageOf<DeviceError>([&] { testDevice().run(lastOneSums, items); }), HasSubstr("fence"));
}

TEST(ModestGpu, RefusesStoresThatMustPrecedeLoads) {
  std::array<std::atomic<int>, 2> wants{};
  std::array<int, 2> saw{};
  const auto dekker = [&](std::size_t i) {
    wants[i] = 1;
    saw[i] = wants[1 - i];
  };
  EXPECT_THAT(messageOf<DeviceError>([&] { testDevice().run(dekker, 2); }), HasSubstr("fence"));
}

TEST(ModestGpu, RefusesADoubleByItsLine) {
  std::vector<float> numbers(items, 1);
  constexpr int line = __LINE__ + 3;
  const auto scale = [&](std::size_t i) {
    numbers[i] += 1;
    numbers[i] = static_cast<float>(numbers[i] * 0.1);
  };
  EXPECT_THAT(messageOf<DeviceError>([&] { testDevice().run(scale, items); }),
              AllOf(HasSubstr(lineOf(line)), HasSubstr("cl_khr_fp64")));
}

}  // namespace rhizome::testing::modest_gpu
