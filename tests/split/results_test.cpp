// A split launch gives what one device gives.
#include <atomic>
#include <complex>
#include <list>
#include <map>
#include <string>

#include "samples/ray_tracer.hpp"
#include "tests/split/team.hpp"

namespace rhizome::testing {
namespace {

/// Its rows are an odd number of bytes, so parts meet inside words.
struct RHIZOME_KERNEL Mandelbrot {
  static constexpr std::size_t width = 1001, height = 403;
  std::vector<std::uint8_t> steps = std::vector<std::uint8_t>(width * height, 7);

  void gpuMethod() {
    const std::complex<float> c(globalId(0) * 3.0F / globalSize(0) - 2, globalId(1) * 2.0F / globalSize(1) - 1);
    std::uint8_t step = 0;
    for (std::complex<float> z; step < 40 && std::norm(z) < 4; ++step) z = z * z + c;
    steps[globalId(1) * width + globalId(0)] = step;
  }
};

TEST(Results, OfMandelbrotAreEqual) {
  for (int launch = 0; launch < 3; ++launch)
    EXPECT_TRUE(RunsLikeOneDevice([] { return Mandelbrot(); }, Range(Mandelbrot::width, Mandelbrot::height)));
}

struct RHIZOME_KERNEL TraceRays {
  tracing::Scene scene = tracing::marbles();
  std::vector<tracing::Colour> pixels{std::size_t{64} * 32};

  void gpuMethod() { pixels[globalId(1) * 64 + globalId(0)] = scene.pixel(globalId(0), globalId(1), 64, 32, 2); }
};

TEST(Results, OfTheRayTracerAreEqual) {
  EXPECT_TRUE(RunsLikeOneDevice([] { return TraceRays(); }, Range(64, 32)));
}

std::atomic<long> itemsSeen = 0;

struct RHIZOME_KERNEL CountBytes {
  std::vector<unsigned> bins = std::vector<unsigned>(100'000, 5);
  std::atomic<int> balance = 3;
  std::atomic<double> halves = 0.25;
  std::atomic<std::uint8_t> wrapping = 1;
  std::atomic<int> step = 2;

  void gpuMethod() {
    RHIZOME_SHARED std::atomic<int> inGroup;
    if (localId() == 0) inGroup = 0;
    barrier();
    std::atomic_ref(bins[globalId() * globalId() % 1009 * 99]).fetch_add(1, std::memory_order_relaxed);
    const int place = inGroup++;
    if (place == 0) balance -= step;
    halves += 0.5;
    ++wrapping;
    ++itemsSeen;
  }
};

TEST(Results, OfAHistogramAreSummed) {
  itemsSeen = 0;
  EXPECT_TRUE(RunsLikeOneDevice([] { return CountBytes(); }, Range(6400).groupedBy(32)));
  EXPECT_EQ(itemsSeen, team.isLeader() ? 2 * 6400 : 0);
}

struct RHIZOME_KERNEL GrowRows {
  struct Row {
    std::vector<int> numbers{1};
    std::string text;
    std::map<int, std::list<char>> lists{{0, {'a'}}};
    std::unique_ptr<Row> child;
  };
  std::vector<Row> rows{300};

  GrowRows() {
    rows.front().numbers.reserve(8);
    rows.back().numbers.assign(100'000, 2);
    rows.back().numbers.reserve(200'000);
  }

  void gpuMethod() {
    const auto item = static_cast<int>(globalId());
    Row& row = rows[item];
    for (int step = 0; step <= item % 7; ++step) row.numbers.push_back(item * step);
    row.numbers.front() += item;
    row.text.append(item % 40, 'x');
    row.lists[item % 2].push_front('b');
    if (item % 3 == 0) row.lists.erase(0);
    if (item % 5 == 0) row.child = std::make_unique<Row>();
  }
};

TEST(Results, OfGrowingRowsAreEqual) {
  EXPECT_TRUE(RunsLikeOneDevice([] { return GrowRows(); }, 300));
}

struct RHIZOME_KERNEL NoteIds {
  std::vector<std::array<std::size_t, 4>> seen{std::size_t{6} * 40 * 4};

  void gpuMethod() {
    seen[(globalId(2) * 40 + globalId(1)) * 6 + globalId(0)] = {groupId(1), localId(1), groupCount(1) * groupSize(1),
                                                                groupReduce(globalId(1), std::plus())};
  }
};

TEST(Results, KeepIdsGlobalAndGroupsWhole) {
  EXPECT_TRUE(RunsLikeOneDevice([] { return NoteIds(); }, Range(6, 40, 4).groupedBy(3, 2, 2)));
  EXPECT_EQ(team.run(NoteIds(), 0).bytesToDevice, 0U);
}

struct RHIZOME_KERNEL ShoutAndAgree {
  std::string text = "short string";
  std::optional<std::array<char, 12>> letters = std::array<char, 12>{};
  int flag = 0;

  void gpuMethod() {
    (*letters)[globalId()] = text[globalId()] -= 32;
    if (localId() == 0) flag = 7;
  }
};

TEST(Results, MayShareAWordOrWriteOneValue) {
  EXPECT_TRUE(RunsLikeOneDevice([] { return ShoutAndAgree(); }, 12));
}

struct RHIZOME_KERNEL Account {
  std::shared_ptr<const std::vector<int>> rates;
  std::shared_ptr<std::atomic<long>> total;
  std::vector<int> history = std::vector<int>(1000);
  Monitor monitor = {};
  std::shared_ptr<const std::vector<int>> kept = {};

  void gpuMethod() {
    synchronized(monitor, [&] { history.push_back((*rates)[globalId() % 3] * static_cast<int>(globalId())); });
    *total += history.back();
    kept = rates;
  }
};

std::vector<Account> makeAccounts() {
  const auto rates = std::make_shared<const std::vector<int>>(std::vector{1, 2, 3});
  return {200, {rates, std::make_shared<std::atomic<long>>(10)}};
}

TEST(Results, OfABatchSendEachKernelOnce) {
  std::vector<Account> whole = makeAccounts();
  const std::size_t wholeBytes = testDevice().runEach(whole).bytesToDevice;
  std::vector<Account> split = team.isLeader() ? makeAccounts() : std::vector<Account>();
  EXPECT_LT(team.runEach(split).bytesToDevice, wholeBytes * 11 / 10);
  EXPECT_TRUE(AreEqual(whole, split));
  if (!team.isLeader()) return;
  EXPECT_EQ(split[0].rates.use_count(), 400);
}

struct RHIZOME_KERNEL DropShare {
  std::shared_ptr<std::vector<std::shared_ptr<int>>> owner;
  std::weak_ptr<int> watcher;
  void gpuMethod() {
    owner.reset();
    watcher.reset();
  }
};

TEST(Results, DestroyWhatThePartsDropBetweenThem) {
  const auto witness = std::make_shared<int>(1);
  std::list<DropShare> kernels(40, {std::make_shared<std::vector<std::shared_ptr<int>>>(1, witness), witness});
  team.runEach(kernels);
  EXPECT_EQ(witness.use_count(), team.isLeader() ? 1 : 2);
}

struct RHIZOME_KERNEL ReadNeighbour {
  const ReadNeighbour* all = nullptr;
  int own = 0;
  int sum = 0;
  void gpuMethod() { sum = own + all[(globalId() + 25) % globalSize()].own; }
};

TEST(Results, OfABatchThatIndexesItselfAreRight) {
  std::vector<ReadNeighbour> kernels(50);
  for (int index = 0; index < 50; ++index) kernels[index] = {kernels.data(), index, 0};
  team.runEach(kernels);
  if (!team.isLeader()) return;
  for (int index = 0; index < 50; ++index) EXPECT_EQ(kernels[index].sum, index + (index + 25) % 50);
}

struct RHIZOME_KERNEL Greet{void gpuMethod(){if (globalId() % 9 == 0) std::printf("%zu;", globalId());
}  // namespace
};  // namespace rhizome::testing

TEST(Results, ArePrintedOnceByTheLeader) {
  ::testing::internal::CaptureStdout();
  team.run(Greet(), 10);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), team.isLeader() ? "0;9;" : "");
}

}  // namespace
}  // namespace rhizome::testing
