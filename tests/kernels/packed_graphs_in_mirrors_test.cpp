// Packed graphs that a mirror holds between launches, and all that makes them travel apart again.
#include <map>
#include <memory>
#include <random>
#include <unordered_map>
#include <vector>

#include "tests/kernels/forest.hpp"

namespace rhizome::testing::packed_graphs {

struct RHIZOME_KERNEL Reallocate {
  Forest& forest;
  unsigned how;
  int key;
  void gpuMethod() const { forest.reallocate(how, key); }
};

struct RHIZOME_KERNEL Increment {
  int& value;
  void gpuMethod() const { ++value; }
};

struct RHIZOME_KERNEL Mark {
  Branch* root;
  void gpuMethod() const { search(root, static_cast<int>(globalId()))->value = 7; }
};
struct RHIZOME_KERNEL AddParent {
  Branch* root;
  void gpuMethod() const {
    Branch* const branch = search(root, static_cast<int>(globalId()));
    if (branch->parent) branch->value += branch->parent->key;
  }
};

TEST(PackedGraphsInMirrors, TakeInAPointerThatALaterKernelNames) {
  const std::unique_ptr<Branch> tree = grow(0, many, nullptr);
  Branch* const branch = search(tree.get(), 9);
  Mirror mirror(testDevice());
  mirror.run(Mark{tree.get()}, many);
  mirror.pull();
  EXPECT_EQ(branch->value, 7);
  branch->parent = tree.get();
  mirror.run(AddParent{tree.get()}, many);
  mirror.pull();
  EXPECT_EQ(branch->value, 7 + tree->key);
}

TEST(PackedGraphsInMirrors, AgreeWithTheHostOverRandomCalls) {
  for (int seed = 0; seed < 12; ++seed) {
    std::mt19937 dice(seed);
    Forest expected, actual;
    Mirror mirror(testDevice());
    for (int call = 0; call < 6; ++call) {
      const unsigned way = call == 0 ? 0 : dice() % 10, how = dice() % 4;
      const int key = static_cast<int>(dice() % many);
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", call " << call << ", way " << way << ", how " << how);
      if (way <= 1) {
        Device::host().run(Step{expected}, many);
        mirror.run(Step{actual}, many);
      } else if (way == 2) {
        expected.relink(how, key);
        mirror.run(Relink{actual, how, key});
      } else if (way == 3) {
        expected.reallocate(how, key);
        mirror.run(Reallocate{actual, how, key});
      } else if (way <= 6) {
        mirror.pull();
        for (Forest* forest : {&expected, &actual}) {
          if (way == 4) forest->relink(how, key);
          if (way == 5) forest->reallocate(how, key);
          if (way == 6) forest->table.begin()->second = search(forest->tree.get(), key)->value = -key;
        }
        mirror.push(actual);
      } else if (way == 7) {
        ++search(expected.tree.get(), key)->value;
        ++expected.sorted[key].front();
        mirror.pull(actual.sorted);
        mirror.run(Increment{search(actual.tree.get(), key)->value});
        mirror.run(Increment{actual.sorted[key].front()});
      } else if (way == 8) {
        mirror.pull(actual);
        mirror.forget(actual);
      } else {
        mirror.pull(actual.table);
        ASSERT_EQ(actual.table, expected.table);
      }
    }
    mirror.pull();
    ASSERT_TRUE(compare(expected, actual).ok()) << "seed " << seed << ": " << compare(expected, actual);
  }
}

using Table = std::unordered_map<int, int>;

Table tableOf(int value) {
  Table table;
  for (int key = 0; key < many; ++key) table[key] = value;
  return table;
}

struct RHIZOME_KERNEL Double {
  Table& table;
  void gpuMethod() const { table.find(static_cast<int>(globalId()))->second *= 2; }
};

TEST(PackedGraphsInMirrors, FollowAVariableThatTheHostChanges) {
  Table table = tableOf(1), other = tableOf(3);
  Mirror mirror(testDevice());
  mirror.run(Double{table}, many);
  mirror.run(Double{other}, many);
  table.swap(other);
  mirror.run(Double{table}, many);
  mirror.pull();
  EXPECT_EQ(table, tableOf(12));
  EXPECT_EQ(other, tableOf(2));
}

TEST(PackedGraphsInMirrors, NoticeNodesThatTheHostFreedThoughOthersTakeTheirPlaces) {
  Table table = tableOf(1);
  Mirror mirror(testDevice());
  mirror.run(Double{table}, many);
  mirror.pull();
  table.erase(100);
  table[100] = 50;
  mirror.run(Double{table}, many);
  mirror.pull();
  EXPECT_EQ(table[100], 100);
  EXPECT_EQ(table[101], 4);
}

TEST(PackedGraphsInMirrors, RefuseToLoseResultsInNodesThatTheHostRefilled) {
  Table table = tableOf(1);
  Table other = tableOf(3);
  other[many] = 3;
  Mirror mirror(testDevice());
  mirror.run(Double{table}, many);
  table = other;
  EXPECT_THROW(mirror.pull(), GraphError);
  EXPECT_EQ(table, other);
}

struct Link {
  int value = 1;
  Link* next = nullptr;
};
struct RHIZOME_KERNEL Scale {
  Link* first;
  void gpuMethod() const {
    for (Link* link = first; link; link = link->next) link->value *= 2;
  }
};
struct RHIZOME_KERNEL Unlink {
  Link* first;
  void gpuMethod() const { delete std::exchange(first->next, first->next->next); }
};

TEST(PackedGraphsInMirrors, HoldNodesThatOnlyRawPointersReach) {
  Link* first = nullptr;
  for (int count = 0; count < many; ++count) first = new Link{1, first};
  Mirror mirror(testDevice());
  mirror.run(Scale{first});
  mirror.run(Scale{first});
  mirror.pull();
  first->value = 5;
  mirror.run(Scale{first});
  mirror.run(Scale{first->next->next});
  mirror.run(Unlink{first});
  mirror.pull();
  std::vector<int> values;
  for (; first; delete std::exchange(first, first->next)) values.push_back(first->value);
  std::vector<int> expected(many - 1, 16);
  expected[0] = 10;
  EXPECT_EQ(values, expected);
}

struct RHIZOME_KERNEL AddToRows {
  std::map<int, std::vector<int>> rows;
  void gpuMethod() { ++rows.find(static_cast<int>(globalId()))->second[0]; }
};

TEST(PackedGraphsInMirrors, RefuseARowThatTheHostReallocatedWithoutItsResults) {
  AddToRows kernel;
  for (int key = 0; key < many; ++key) kernel.rows[key] = {1};
  Mirror mirror(testDevice());
  mirror.run(kernel, many);
  kernel.rows[9].push_back(2);
  EXPECT_THROW(mirror.pull(), GraphError);
}

struct Rows {
  std::vector<std::vector<int>> rows{many, {1, 2}};
  const int* end = nullptr;
};
struct RHIZOME_KERNEL Negate {
  Rows& data;
  void gpuMethod() const { data.rows[globalId()][1] *= -1; }
};
struct RHIZOME_KERNEL NoteEnd {
  Rows& data;
  void gpuMethod() const { data.end = data.rows[5].data() + 2; }
};

TEST(PackedGraphsInMirrors, TellTheEndOfARowFromTheNext) {
  Rows data;
  Mirror mirror(testDevice());
  mirror.run(Negate{data}, many);
  mirror.run(NoteEnd{data});
  mirror.pull();
  EXPECT_EQ(data.end, data.rows[5].data() + 2);
  EXPECT_THAT(data.rows, ::testing::Each(ElementsAre(1, -2)));
}

}  // namespace rhizome::testing::packed_graphs
