// Long arrays whose rows travel packed, in every way to launch, and all that makes them travel apart again.
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/optimized.hpp"

namespace rhizome::testing::packed {

constexpr std::size_t many = 1100;

struct Shape {
  virtual ~Shape() = default;
  virtual void grow() = 0;
  [[nodiscard]] virtual int area() const = 0;
};
struct Square final : Shape {
  int side = 1;
  void grow() override { side += 1; }
  [[nodiscard]] int area() const override { return side * side; }
};
struct Strip final : Shape {
  int length = 2;
  void grow() override { length += 3; }
  [[nodiscard]] int area() const override { return length; }
};

struct Record {
  int number = 0;
  std::string name;
  std::string note = "no kernel names this member";
};

struct World {
  World() {
    for (std::size_t index = 0; index < many; ++index) {
      rows.emplace_back(1 + index % 5, index).reserve(index % 7);
      records.push_back({static_cast<int>(index), std::string(1 + index % 30, 'a')});
      shapes.push_back(index % 3 == 0 ? std::unique_ptr<Shape>(new Square) : std::make_unique<Strip>());
      flags.emplace_back(60 + index % 9, true);
    }
  }

  void step(std::size_t index) {
    if (!rows[index].empty()) rows[index].back() += shapes[index]->area();
    records[index].name[0] ^= 1;
    ++records[index].number;
    shapes[index]->grow();
    flags[index][index % 50].flip();
  }

  /// None of these allocates.
  void reshape(unsigned how, std::size_t index) {
    if (how == 0) rows[index].swap(rows[many - 1 - index]);
    if (how == 1 && !rows[index].empty()) rows[index].pop_back();
    if (how == 2 && records[index].name.size() > 1) records[index].name.pop_back();
    if (how == 3) shapes[index].swap(shapes[0]);
    if (how == 4) rows[index].swap(spare);
    if (how == 5 && flags[index].size() > 50) flags[index].pop_back();
    if (how == 6) {
      Shape* const place = shapes[index].get();
      place->~Shape();
      new (place) Square;
    }
  }

  void reallocate(unsigned how, std::size_t index) {
    if (how % 3 == 0) rows[index].assign(20 + how, 4);
    if (how % 3 == 1) records[index].name.append(20, 'b');
    if (how % 3 == 2) shapes[index] = std::make_unique<Strip>();
  }

  std::vector<std::vector<int>> rows;
  std::vector<Record> records;
  std::vector<std::unique_ptr<Shape>> shapes;
  std::vector<std::vector<bool>> flags;
  std::vector<int> spare{7, 8};
};

struct RHIZOME_KERNEL Step {
  World& world;
  void gpuMethod() const { world.step(globalId()); }
};

struct RHIZOME_KERNEL Reshape {
  World& world;
  unsigned how;
  std::size_t index;
  void gpuMethod() const { world.reshape(how, index); }
};

struct RHIZOME_KERNEL Reallocate {
  World& world;
  unsigned how;
  std::size_t index;
  void gpuMethod() const { world.reallocate(how, index); }
};

struct RHIZOME_KERNEL Negate {
  std::span<int> values;
  void gpuMethod() const { values[globalId()] *= -1; }
};

class PackedRows : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, PackedRows, allWays, nameOfWay);

TEST_P(PackedRows, ComeBackWithTheirValuesAndTypes) {
  World expected, actual;
  Step kernel{actual};
  for (int round = 0; round < 2; ++round) {
    Device::host().run(Step{expected}, many);
    launch(kernel, many);
  }
  EXPECT_TRUE(compare(expected, actual).ok()) << compare(expected, actual);
}

/// A kernel that had to run again keeps its rows apart for a while, so each way of reshaping has a kernel of its own.
template <unsigned How>
struct RHIZOME_KERNEL ReshapeOnce {
  World& world;
  void gpuMethod() const { world.reshape(How, 4); }
};

TEST_P(PackedRows, ComeBackAfterAKernelChangedALengthOrAType) {
  World expected, actual;
  ReshapeOnce<2> shorten{actual};
  ReshapeOnce<6> replace{actual};
  launch(shorten);
  launch(replace);
  expected.reshape(2, 4);
  expected.reshape(6, 4);
  EXPECT_TRUE(compare(expected, actual).ok()) << compare(expected, actual);
}

struct RHIZOME_KERNEL Collide {
  std::vector<std::vector<int>> rows{many, {0, 0}};
  void gpuMethod() { rows[7][1] = static_cast<int>(globalId()) + 1; }
};

TEST(PackedRowsInGroups, NameThePlaceOfAConflict) {
  Collide kernel;
  EXPECT_THAT(messageOf<Error>([&] { DeviceGroup({testDevice(), testDevice()}).run(kernel, 2); }),
              AllOf(HasSubstr("rows[7][1]"), HasSubstr(isSanitized() ? "data race" : "cannot merge")));
}

TEST(PackedRowsInMirrors, AgreeWithTheHostOverRandomCalls) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 dice(seed);
    World expected, actual;
    Mirror mirror(testDevice());
    const auto onBoth = [&](auto change) {
      mirror.pull();
      change(expected);
      change(actual);
    };
    for (int call = 0; call < 8; ++call) {
      const unsigned way = call == 0 ? 0 : dice() % 10, how = dice() % 7;
      const std::size_t index = dice() % many;
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", call " << call << ", way " << way << ", how " << how);
      if (way <= 1) {
        Device::host().run(Step{expected}, many);
        mirror.run(Step{actual}, many);
      } else if (way == 2) {
        expected.reshape(how, index);
        mirror.run(Reshape{actual, how, index});
      } else if (way == 3) {
        expected.reallocate(how, index);
        mirror.run(Reallocate{actual, how, index});
      } else if (way == 4) {
        onBoth([&](World& world) { world.reshape(how, index); });
        mirror.push(actual);
      } else if (way == 5) {
        onBoth([&](World& world) { world.reallocate(how, index); });
        how % 3 == 0   ? mirror.push(actual.rows)
        : how % 3 == 1 ? mirror.push(actual.records[index])
                       : mirror.push(actual.shapes);
      } else if (way == 6) {
        mirror.pull(actual.rows);
        ASSERT_EQ(actual.rows, expected.rows);
        Device::host().run(Negate{expected.rows[index]}, expected.rows[index].size());
        mirror.run(Negate{actual.rows[index]}, actual.rows[index].size());
      } else if (way == 7) {
        onBoth([&](World& world) { world.records[index].number = -5; });
        mirror.push(actual.records[index].number);
        expected.records[index].note = actual.records[index].note = "short";
      } else if (way == 8) {
        mirror.pull(actual);
        mirror.forget(actual);
        expected = World();
        actual = World();
      } else {
        mirror.pull(actual.records[index]);
        ASSERT_EQ(actual.records[index].name, expected.records[index].name);
      }
    }
    mirror.pull();
    ASSERT_TRUE(compare(expected, actual).ok()) << "seed " << seed << ": " << compare(expected, actual);
  }
}

TEST(PackedRowsInMirrors, RefuseAPullIntoARowThatTheHostReplaced) {
  World world;
  Mirror mirror(testDevice());
  mirror.run(Step{world}, many);
  const std::vector<int> old = std::exchange(world.rows[5], std::vector(1, 77));
  EXPECT_THROW(mirror.pull(), GraphError);
  EXPECT_EQ(world.rows[5][0], 77);
  EXPECT_EQ(world.records[0].number, 0);
}

struct RHIZOME_KERNEL Annotate {
  std::vector<Record>& records;
  void gpuMethod() const { records[globalId()].number = static_cast<int>(records[globalId()].note.size()); }
};

TEST(PackedRowsInMirrors, TakeInAMemberThatALaterKernelNames) {
  World world;
  Mirror mirror(testDevice());
  mirror.run(Step{world}, many);
  world.records[3].note = "four";
  mirror.run(Annotate{world.records}, many);
  mirror.pull();
  EXPECT_EQ(world.records[3].number, 4);
  EXPECT_EQ(world.records[3].name, "`aaa");
}

}  // namespace rhizome::testing::packed
