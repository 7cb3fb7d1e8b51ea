// Races are found whether or not the accesses collide, and ordered accesses are left in peace.
#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "tests/sanitizer/mistakes.hpp"

namespace rhizome::testing::sanitized_races {

struct Body {
  float mass = 1;
  char tags[4] = {};
};

int counter = 0;

struct RHIZOME_KERNEL Plain {
  explicit Plain(std::size_t items) : values(items + 1, 1), letters(items + 1, 'a') {}

  unsigned line = 0;
  std::vector<int> values;
  std::string letters;
  std::vector<Body> bodies = std::vector<Body>(3);
  int total = 0;
  bool found = false;
  std::atomic<int> count = 0;

  // clang-format off
  void gpuMethod() {
    const std::size_t i = globalId();
    const std::size_t last = globalSize() - 1;
    ON_THIS_LINE total += values[i];
    ON_THIS_LINE total = static_cast<int>(i);
    ON_THIS_LINE values[i] = values[i + 1] + 1;
    ON_THIS_LINE if (i == 0 || i == last) bodies[2].mass *= 2;
    ON_THIS_LINE letters[i] = letters[i + 1];
    ON_THIS_LINE if (!found && i == 0) found = true;
    ON_THIS_LINE ++count, ++counter, ++count;
    ON_THIS_LINE i == 0 ? void(total = 1) : void(std::atomic_ref(total) += 1);
    ON_THIS_LINE found = true, total = 7, bodies[1] = {2, "abc"};
    ON_THIS_LINE ++letters[i], values[i] += total, ++count, bodies[0].tags[i % 4] = static_cast<char>(i % 4);
  }
  static constexpr unsigned lastLine = __LINE__ - 2;
  // clang-format on
};

TEST(SanitizedRaces, AreFoundAmongTwoItemsAsAmongMany) {
  const std::string sameLine = "by work-item [0-9]+ at .*races_test.cpp:";
  for (const std::size_t items : {2, 100'000})
    expectMistakes<Plain>(
        items, {"data race on 'total': nothing orders this .* " + sameLine + std::to_string(Plain::lastLine - 9),
                "'total': nothing orders this write and the write", R"(data race on 'values\[[0-9]+\]')",
                R"(data race on 'bodies\[2\].mass')", "data race on 'letters", "data race on 'found'",
                "data race on '.*counter'", "data race on 'total'", "", ""});
}

struct RHIZOME_KERNEL Ordered {
  explicit Ordered(std::size_t items) : values(items) {}

  unsigned line = 0;
  std::vector<int> values;
  int total = 0;
  Monitor monitors[2];
  std::mutex mutex;
  std::shared_mutex readers;
  std::atomic<std::size_t> arrived = 0;
  std::shared_ptr<int> shared = std::make_shared<int>(1);

  /// The last item to arrive reads what the first has written.
  int lastReads(std::memory_order order, bool hasFences) {
    values[globalId()] = 1;
    if (hasFences) std::atomic_thread_fence(std::memory_order_release);
    if (arrived.fetch_add(1, order) != globalSize() - 1) return 0;
    if (hasFences) std::atomic_thread_fence(std::memory_order_acquire);
    return 1;
  }

  // clang-format off
  void gpuMethod() {
    using enum std::memory_order;
    const std::size_t i = globalId();
    const std::size_t other = (i + 1) % globalSize();
    static const std::vector<int> once(3, 1);
    ON_THIS_LINE synchronized(monitors[0], [&] { total += once[0] + *std::shared_ptr(shared); });
    ON_THIS_LINE (std::scoped_lock(mutex), ++total);
    ON_THIS_LINE i % 2 ? (std::shared_lock(readers), values[i] = total) : (std::unique_lock(readers), ++total);
    ON_THIS_LINE if (lastReads(acq_rel, false)) total = values[other];
    ON_THIS_LINE if (lastReads(relaxed, true)) total = values[other];
    ON_THIS_LINE if (lastReads(relaxed, false)) total = values[other];
    ON_THIS_LINE synchronized(monitors[i % 2], [&] { ++total; });
    ON_THIS_LINE synchronized(monitors[0], [] {}), ++total;
    ON_THIS_LINE (std::shared_lock(readers), ++total);
  }
  static constexpr unsigned lastLine = __LINE__ - 2;
  // clang-format on
};

TEST(SanitizedRaces, AreNotFoundWhereAtomicsOrLocksOrderAccesses) {
  for (const std::size_t items : {2, 1000})
    expectMistakes<Ordered>(items, {"", "", "", "", "", "data race on 'values", "data race on 'total'",
                                    "data race on 'total'", "data race on 'total'"});
}

struct RHIZOME_KERNEL Grouped {
  explicit Grouped(std::size_t items) : values(items) {}

  unsigned line = 0;
  std::vector<int> values;

  void gpuMethod() {
    RHIZOME_SHARED int tile[2][8];
    const std::size_t i = globalId();
    const std::size_t own = localId();
    const std::size_t next = (own + 1) % groupSize();
    tile[0][own] = values[i] = 1;
    barrier();
    int sum = tile[0][next] + values[i - own + next];
    tile[1][own] = sum;
    // clang-format off
    ON_THIS_LINE sum += tile[1][next];
    ON_THIS_LINE sum += values[(i + groupSize()) % globalSize()];
    ON_THIS_LINE sum += *(tile[1] + own + 8);
    ON_THIS_LINE sum += tile[0][0];
    // clang-format on
    barrier();
    values[i] = sum + tile[1][next];
  }
  static constexpr unsigned lastLine = __LINE__ - 5;
};

TEST(SanitizedRaces, AreFoundBetweenThePartsOfASplitLaunch) {
  const DeviceGroup group({testDevice(), testDevice()});
  Plain kernel(2);
  kernel.line = Plain::lastLine - 9;
  EXPECT_THAT(messageOf<KernelFault>([&] { group.run(kernel, 2); }), HasSubstr("data race on 'total'"));
  kernel.line = Plain::lastLine;
  group.run(kernel, 2);
  EXPECT_THAT(group.shares(), ElementsAre(0.5, 0.5));
  EXPECT_EQ(kernel.count, 2);
}

TEST(SanitizedRaces, AreFoundInSharedMemoryAndBetweenGroups) {
  const Device device = testDevice();
  const auto messageOf = [&](unsigned line, std::size_t items) -> std::string {
    Grouped kernel(items);
    kernel.line = line;
    return thrownBy<KernelFault>([&] { device.run(kernel, Range(items).groupedBy(8)); }).what();
  };
  const unsigned firstGroupLine = Grouped::lastLine - 3;
  // Either access may be the second.
  const std::string race = messageOf(firstGroupLine, 8);
  EXPECT_THAT(race, ::testing::ContainsRegex(R"(data race on the shared variable 'tile\[1\]\[[0-7]\]')"));
  for (const unsigned line : {firstGroupLine, firstGroupLine - 2})
    EXPECT_THAT(race, HasSubstr("races_test.cpp:" + std::to_string(line)));
  EXPECT_THAT(messageOf(firstGroupLine + 1, 16), HasSubstr("data race on 'values["));
  expectMistakes<Grouped>(Range(1 << 16).groupedBy(8), {"overruns the 64 bytes of the shared variable 'tile'", ""});
}

}  // namespace rhizome::testing::sanitized_races
