// Each layout that a launch can derive gives the host's results, and gives way where its premise fails.
#include <array>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "tests/kernels/optimized.hpp"
#include "tests/support/environment.hpp"

namespace rhizome::testing::layout {

class Layout : public ::testing::Test {
 protected:
  /// Also checks how many arrays the launch derived something from.
  template <class Kernel>
  static void expectLikeHost(Kernel& kernel, const Range& range, std::size_t derivedArrays) {
    EXPECT_TRUE(RunsLikeHost(kernel, range));
    EXPECT_THAT(testDevice().run(kernel, range).derivedArrays, IfOptimized(derivedArrays));
  }

 private:
  ScopedVariable always_{"RHIZOME_SPECIALIZE", "always"};
};

struct Vector3 {
  float x = 0, y = 0, z = 0;
  Vector3 operator+(Vector3 other) const { return {x + other.x, y + other.y, z + other.z}; }
};

struct Body {
  Vector3 position, velocity;
  double mass = 1;
  std::array<short, 3> tags{};
  bool isAlive = true;
  std::array<double, 4> unused{};
};

std::vector<Body> someBodies(std::size_t count) {
  std::vector<Body> bodies(count);
  for (float next = 0; Body & body : bodies) {
    body = {{++next, 1, 2}, {3, next, 5}, next, {1, 2, static_cast<short>(next)}, static_cast<int>(next) % 3 != 0};
    body.unused.fill(next);
  }
  return bodies;
}

struct RHIZOME_KERNEL Move {
  std::span<Body> bodies;
  long first = 0;
  void gpuMethod() {
    Body& body = bodies.data()[first + static_cast<long>(globalId())];
    if (body.isAlive) body.position = body.position + body.velocity;
    body.velocity = body.position;
    for (short& tag : body.tags) tag = static_cast<short>(tag + body.mass);
  }
};

TEST_F(Layout, SplitsFieldsThatAreCopiedAndWrittenInAnyGrouping) {
  std::vector<Body> bodies = someBodies(100);
  Move kernel{bodies};
  expectLikeHost(kernel, 100, 1);
}

struct RHIZOME_KERNEL Weigh {
  const Body* middle;
  std::vector<double> weights;
  void gpuMethod() { weights[globalId()] = middle[static_cast<long>(globalId()) - 40].mass; }
};

TEST_F(Layout, CoversTheElementsBeforeARawPointer) {
  const std::vector<Body> bodies = someBodies(100);
  Weigh kernel{&bodies[40], std::vector<double>(100)};
  expectLikeHost(kernel, 100, 1);
  EXPECT_EQ(kernel.weights.front(), 1);
}

struct RHIZOME_KERNEL Number {
  struct Record {
    int number, payload[4];
  };

  std::vector<int> words;
  Record* records = reinterpret_cast<Record*>(words.data());
  void gpuMethod() { records[globalId()].number = static_cast<int>(globalId() + words.size()); }
};

TEST_F(Layout, LeavesAnArrayWholeIfItsLastElementIsCutShort) {
  Number whole{std::vector<int>(15)}, cut{std::vector<int>(11)};
  expectLikeHost(whole, 3, 1);
  expectLikeHost(cut, 3, 0);
}

TEST_F(Layout, FollowsAPointerThatAClosureCapturesByReference) {
  std::vector<Body> bodies = someBodies(10);
  Body* first = bodies.data();
  EXPECT_THAT(testDevice().run([&](std::size_t i) { first[i].mass *= 2; }, 10).derivedArrays, IfOptimized(1U));
  EXPECT_EQ(bodies.back().mass, 20);
}

struct RHIZOME_KERNEL Attract {
  std::vector<Body> bodies;
  void gpuMethod() {
    Body& own = bodies[globalId()];
    for (const Body& other : bodies) own.velocity.x += other.position.x - own.position.x;
  }
};

TEST_F(Layout, SplitsAnArrayThatALoopWalksByPointer) {
  Attract kernel{someBodies(50)};
  expectLikeHost(kernel, 50, 1);
}

struct RHIZOME_KERNEL Retag {
  std::vector<Body> bodies;
  void gpuMethod() {
    Body& body = bodies[globalId()];
    body.tags[0] = 7;
    body.mass = body.tags[globalId() % 3];
  }
};

TEST_F(Layout, LeavesAWrittenArrayWholeIfAnAccessNamesNoOneField) {
  Retag kernel{someBodies(10)};
  expectLikeHost(kernel, 10, 0);
}

struct RHIZOME_KERNEL Shift {
  std::span<const Body> from;
  std::span<Body> to;
  void gpuMethod() {
    to[globalId()].mass = 2;
    to[globalId()].position.x = static_cast<float>(from[globalId()].mass);
  }
};

TEST_F(Layout, LeavesArraysThatOverlapAlone) {
  std::vector<Body> first = someBodies(10), second = someBodies(10);
  Shift apart{first, second}, same{first, first};
  expectLikeHost(apart, 10, 2);
  expectLikeHost(same, 10, 0);
}

struct Pair {
  int count;
  char letter;
};

struct RHIZOME_KERNEL RowSums {
  std::vector<std::vector<Pair>> rows;
  std::vector<int> weights, sums;
  void gpuMethod() {
    const std::vector<Pair>& row = rows[globalId()];
    int sum = row.empty() ? 0 : row.back().count;
    for (std::size_t k = 0; k < row.size(); ++k) sum += row[k].count * weights[k];
    for (const Pair& pair : row) sum += pair.letter;
    sums[globalId()] = sum;
  }
};

RowSums rowsOfLengths(const std::function<int(int)>& length) {
  RowSums kernel{std::vector<std::vector<Pair>>(1100), std::vector<int>(500, 3), std::vector<int>(1100)};
  for (int row = 0; row < 1100; ++row)
    for (int k = 0; k < length(row); ++k) kernel.rows[row].push_back({row + k, static_cast<char>(row - k)});
  return kernel;
}

TEST_F(Layout, InterleavesEqualJaggedSkewedAndEmptyRows) {
  for (const auto& length :
       std::vector<std::function<int(int)>>{[](int) { return 4; }, [](int row) { return row % 7; },
                                            [](int row) { return row == 70 ? 500 : 0; }, [](int) { return 0; }}) {
    RowSums kernel = rowsOfLengths(length);
    expectLikeHost(kernel, kernel.rows.size(), 1);
  }
}

TEST_F(Layout, KeepsTheCheckThatOneLongRowFails) {
  RowSums kernel = rowsOfLengths([](int row) { return row == 70 ? 6 : 5; });
  kernel.weights.resize(5);
  EXPECT_THAT([&] { testDevice().run(kernel, kernel.rows.size()); },
              ::testing::ThrowsMessage<KernelFault>(HasSubstr("index 5 is out of range for size 5")));
}

struct RHIZOME_KERNEL Hashes {
  std::vector<std::string> words;
  std::vector<std::size_t> hashes;
  void gpuMethod() {
    const std::string& word = words[globalId()];
    std::size_t hash = std::hash<std::string>()(word);
    for (const char* letter = word.c_str(); *letter != 0; ++letter) hash = hash * 31 + *letter;
    hashes[globalId()] = hash;
  }
};

TEST_F(Layout, InterleavesShortAndLongStringsWithTheirTerminators) {
  Hashes kernel{{}, std::vector<std::size_t>(100)};
  for (int index = 0; index < 100; ++index)
    kernel.words.push_back(std::string(index % 37, 'x') + std::to_string(index));
  kernel.words[5].clear();
  expectLikeHost(kernel, 100, 1);
}

struct RHIZOME_KERNEL Smooth {
  std::vector<std::vector<int>> grid, next;
  void gpuMethod() {
    const std::size_t x = globalId(0), y = globalId(1);
    if (x > 0 && y > 0 && x < next[y].size()) next[y][x] = grid[y][x - 1] + grid[y - 1][x];
  }
};

TEST_F(Layout, ComputesTheHeadersOfEqualRowsAndReadsThoseOfOthers) {
  Smooth kernel{std::vector(1030, std::vector(5, 0)), std::vector(1030, std::vector(5, 0))};
  for (int first = 0; std::vector<int> & row : kernel.grid) std::iota(row.begin(), row.end(), first += 5);
  expectLikeHost(kernel, Range(5, 1030), 2);
  kernel.grid[9].push_back(1);
  kernel.next[20].pop_back();
  expectLikeHost(kernel, Range(5, 1030), 2);
  kernel.grid[30].pop_back();
  EXPECT_THROW(testDevice().run(kernel, Range(5, 1030)), KernelFault);
}

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual double area() const { return 1; }
};
struct Square : Shape {
  explicit Square(float length) : side(length) {}
  [[nodiscard]] double area() const override { return side * side; }
  float side;
};
struct Polygon : Shape {
  [[nodiscard]] double area() const override { return std::accumulate(parts.begin(), parts.end(), scale); }
  std::vector<double> parts{1, 2};
  double scale = 3;
};

struct RHIZOME_KERNEL Areas {
  std::vector<std::unique_ptr<Shape>> shapes;
  std::vector<double> areas;
  void gpuMethod() {
    if (globalId() != 7) areas[globalId()] = shapes[globalId()]->area();
  }
};

TEST_F(Layout, GathersTheTargetsAndFieldsOfObjectsOfMixedClasses) {
  Areas kernel{{}, std::vector<double>(90)};
  for (int index = 0; index < 30; ++index) {
    kernel.shapes.push_back(std::make_unique<Square>(index));
    kernel.shapes.push_back(std::make_unique<Polygon>());
    kernel.shapes.push_back(std::make_unique<Shape>());
  }
  expectLikeHost(kernel, 90, 1);
  kernel.shapes[7].reset();
  expectLikeHost(kernel, 90, 1);
  kernel.shapes[8].reset();
  EXPECT_THAT([&] { testDevice().run(kernel, 90); }, ::testing::ThrowsMessage<KernelFault>(HasSubstr("null")));
}

struct RHIZOME_KERNEL Sparse {
  std::vector<int> starts, columns, x, y;
  void gpuMethod() {
    for (int k = starts[globalId()]; k < starts[globalId() + 1]; ++k) y[globalId()] += x[columns[k]];
  }
};

TEST_F(Layout, DropsTheChecksOfIndicesWhoseRangeFitsAndKeepsTheOthers) {
  Sparse kernel{{0, 2, 3}, {0, 2, 1}, {1, 10, 100}, {0, 0}};
  const std::size_t all = testDevice().run(kernel, 2).provedChecks;
  EXPECT_THAT(kernel.y, ElementsAre(101, 10));
  kernel.columns.push_back(3);  // Never read.
  EXPECT_THAT(testDevice().run(kernel, 2).provedChecks, IfOptimized(all - 1));
  for (const int bad : {3, -1}) {
    kernel.columns = {0, 2, bad};
    EXPECT_THAT([&] { testDevice().run(kernel, 2); }, ::testing::ThrowsMessage<KernelFault>(HasSubstr("for size 3")));
  }
}

struct RHIZOME_KERNEL Squares {
  std::vector<float> table, out;
  void gpuMethod() {
    const std::size_t i = globalId();
    out[i] = table[i * i % 8 + i / 4];
  }
};

TEST_F(Layout, DropsChecksOneByOneWithoutDerivingAnything) {
  Squares kernel{{1, 2, 3, 4, 5, 6}, std::vector<float>(8)};
  const Stats stats = testDevice().run(kernel, 8);
  EXPECT_THAT(std::tuple(stats.version, stats.derivedArrays, stats.provedChecks),
              IfOptimized(::testing::FieldsAre(1, 0, 1)));
  EXPECT_THAT(kernel.out, ElementsAre(1, 2, 5, 2, 2, 3, 6, 3));
  kernel.table.pop_back();
  EXPECT_THAT([&] { testDevice().run(kernel, 8); },
              ::testing::ThrowsMessage<KernelFault>(HasSubstr("index 5 is out of range for size 5")));
}

}  // namespace rhizome::testing::layout
