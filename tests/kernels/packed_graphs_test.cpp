// Maps, lists, trees and graphs that are large enough to travel packed, and all that makes them travel apart again.
#include <array>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "tests/kernels/every_way.hpp"

namespace rhizome::testing::packed_graphs {

constexpr int many = 2500;

struct Branch {
  int key = 0;
  int value = 0;
  Branch* parent = nullptr;
  std::array<std::unique_ptr<Branch>, 2> children;
};

std::unique_ptr<Branch> grow(int first, int last, Branch* parent) {
  if (first == last) return nullptr;
  auto branch = std::make_unique<Branch>(first + (last - first) / 3, 1, parent);
  branch->children = {grow(first, branch->key, branch.get()), grow(branch->key + 1, last, branch.get())};
  return branch;
}

Branch* search(Branch* branch, int key) {
  while (branch->key != key) branch = branch->children[key > branch->key].get();
  return branch;
}

struct Item {
  virtual ~Item() = default;
  virtual int step() = 0;
};
struct Counter final : Item {
  int count = 0;
  int step() override { return ++count; }
};
struct Bag final : Item {
  std::vector<int> counts{1, 2, 3};
  std::optional<std::vector<int>> more = std::vector{4};
  std::variant<int, std::vector<int>> either = 5;
  std::deque<std::vector<int>> queue{{6}, {7, 8}};
  std::string note = "no kernel names this member";
  int step() override { return ++counts.back() + ++more->front() + ++*std::get_if<0>(&either) + ++queue.back()[1]; }
};

struct Forest {
  Forest() {
    for (int key = 0; key < many; ++key) {
      table[key * 7] = key;
      sorted[key].assign(1 + key % 3, key);
      list.push_back(key);
      chain.push_front(key);
      items.push_back(key % 16 == 0 ? std::unique_ptr<Item>(new Bag) : std::make_unique<Counter>());
    }
  }

  /// It writes only numbers.
  void step(int key) {
    Branch* const branch = search(tree.get(), key);
    const auto found = table.find(key * 7);
    if (found != table.end()) found->second += sorted.find(key)->second.back()++;
    branch->value += (branch->parent ? branch->parent->key : 0) + items[key]->step();
    if (key != 0) return;
    for (int& value : list) ++value;
    for (int& value : chain) value += 2;
  }

  /// None of these allocates.
  void relink(unsigned how, int key) {
    if (how % 4 == 0) list.splice(list.begin(), list, std::prev(list.end()));
    if (how % 4 == 1) sorted.find(key)->second.swap(sorted.begin()->second);
    if (how % 4 == 2) items[key].swap(items[0]);
    if (how % 4 == 3) search(tree.get(), key)->parent = tree.get();
  }

  void reallocate(unsigned how, int key) {
    if (how % 4 == 0) table.erase(key * 7);
    if (how % 4 == 1) sorted.find(key)->second.assign(9, 1);
    if (how % 4 == 2) list.pop_front();
    if (how % 4 == 3) items[key] = std::make_unique<Counter>();
  }

  std::unordered_map<int, int> table;
  std::map<int, std::vector<int>> sorted;
  std::list<int> list;
  std::forward_list<int> chain;
  std::unique_ptr<Branch> tree = grow(0, 2 * many, nullptr);
  std::vector<std::unique_ptr<Item>> items;
};

struct RHIZOME_KERNEL Step {
  Forest& forest;
  void gpuMethod() const { forest.step(static_cast<int>(globalId())); }
};

struct RHIZOME_KERNEL Relink {
  Forest& forest;
  unsigned how;
  int key;
  void gpuMethod() const { forest.relink(how, key); }
};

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

class PackedGraphs : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, PackedGraphs, allWays, nameOfWay);

TEST_P(PackedGraphs, ComeBackWithTheirValues) {
  Forest expected, actual;
  Step kernel{actual};
  Device::host().run(Step{expected}, many);
  launch(kernel, many);
  EXPECT_TRUE(compare(expected, actual).ok()) << compare(expected, actual);
}

TEST_P(PackedGraphs, ComeBackAfterAKernelRelinkedThem) {
  Forest expected, actual;
  Relink kernel{actual, static_cast<unsigned>(GetParam()) + 1, 16};
  expected.relink(kernel.how, kernel.key);
  launch(kernel);
  EXPECT_TRUE(compare(expected, actual).ok()) << compare(expected, actual);
}

struct RHIZOME_KERNEL Look {
  std::unordered_map<int, int> table;
  std::unique_ptr<Branch> tree = grow(0, 2 * many, nullptr);
  int found = 0;
  void gpuMethod() { found = table.find(5)->second + search(tree.get(), 70)->key; }
};

TEST_P(PackedGraphs, HaveNoHeadersOrGaps) {
  Look kernel;
  for (int key = 0; key < many; ++key) kernel.table[key] = key;
  const std::size_t objects = 16 * many + 8 * kernel.table.bucket_count() + sizeof(Branch) * 2 * many;
  EXPECT_LT(launch(kernel).bytesToDevice, objects + 4096);
  EXPECT_EQ(kernel.found, 75);
}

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

struct RHIZOME_KERNEL MeasureRows {
  std::vector<std::vector<int>> rows{many, {1, 2, 3, 4, 5}};
  std::vector<long> distances = std::vector<long>(many - 1);
  void gpuMethod() {
    const std::size_t row = globalId();
    distances[row] = reinterpret_cast<long>(rows[row + 1].data()) - reinterpret_cast<long>(rows[row].data());
  }
};

TEST_P(PackedGraphs, HaveEqualRowsAtEqualDistances) {
  MeasureRows kernel;
  launch(kernel, many - 1);
  EXPECT_THAT(kernel.distances, ::testing::Each(24));
}

/// Neither has a long array.
struct RHIZOME_KERNEL Spread {
  std::vector<std::vector<std::vector<int>>> cube{200, {200, {1}}};
  std::deque<std::vector<int>> queue{40'000, {2}};
  void gpuMethod() { cube[globalId() / 200][globalId() % 200][0] += queue[globalId()][0]++; }
};

TEST_P(PackedGraphs, MayBeManyShortArraysOrADeque) {
  Spread kernel;
  launch(kernel, 40'000);
  EXPECT_EQ(kernel.cube, decltype(kernel.cube)(200, {200, {3}}));
  EXPECT_EQ(kernel.queue, decltype(kernel.queue)(40'000, {3}));
}

struct Material {
  int weight = 3;
};

/// A ring with chords, whose vertices nothing in the graph owns unless the kernel names their owner.
struct Vertex {
  int number = 0;
  int sum = 0;
  std::vector<Vertex*> neighbours;
  const Material* material = nullptr;
};

struct Web {
  explicit Web(const Material* material) {
    for (int number = 0; number < many; ++number) owners.push_back(std::make_unique<Vertex>(number));
    for (int number = 0; number < many; ++number) {
      owners[number]->neighbours = {owners[(number + 1) % many].get(), owners[number * 5 % many].get()};
      owners[number]->material = material;
      all.push_back(owners[number].get());
    }
  }
  static void visit(Vertex& vertex) {
    for (const Vertex* other : vertex.neighbours) vertex.sum += other->number;
    if (vertex.material) vertex.sum += vertex.material->weight;
  }
  void expectVisits(int count, int weight) const {
    for (int number = 0; number < many; ++number)
      ASSERT_EQ(owners[number]->sum, count * ((number + 1) % many + number * 5 % many + weight)) << number;
  }

  std::vector<std::unique_ptr<Vertex>> owners;
  std::vector<Vertex*> all;
};

struct RHIZOME_KERNEL WalkRing {
  Vertex* first;
  void gpuMethod() const {
    Vertex* vertex = first;
    do Web::visit(*vertex);
    while ((vertex = vertex->neighbours[0]) != first);
  }
};

struct RHIZOME_KERNEL VisitAll {
  Web& web;
  std::vector<Material>& materials;
  void gpuMethod() const {
    if (web.all[globalId()] == web.owners[globalId()].get() && web.all[0]->material == materials.data())
      Web::visit(*web.all[globalId()]);
  }
};

TEST_P(PackedGraphs, KeepCyclesAndPointersToTheRestOfTheGraph) {
  std::vector<Material> materials(1);
  Web web(materials.data());
  WalkRing walk{web.all[7]};
  VisitAll visit{web, materials};
  launch(walk);
  launch(visit, many);
  web.expectVisits(2, 3);
}

struct Cell {
  int value = 1;
  std::shared_ptr<Cell> left, right;
  std::weak_ptr<Cell> self;
};

struct RHIZOME_KERNEL AddShared {
  std::shared_ptr<Cell> first;
  void gpuMethod() const {
    for (Cell* cell = first.get(); cell->left; cell = cell->left.get())
      cell->left->value += cell->value % 5 + (cell->right ? ++cell->right->value : 0) + cell->self.use_count();
  }
};

TEST_P(PackedGraphs, KeepSharedObjectsShared) {
  const auto make = [] {
    std::vector<std::shared_ptr<Cell>> cells;
    for (int index = 0; index < many; ++index) {
      cells.push_back(index % 2 == 0 ? std::make_shared<Cell>() : std::shared_ptr<Cell>(new Cell));
      cells[index]->self = cells[index];
      if (index > 0) *cells[index] = {1, cells[index - 1], cells[index / 2 - index % 2 * (index / 2)], cells[index]};
    }
    return AddShared{cells.back()};
  };
  AddShared expected = make(), actual = make();
  expected.gpuMethod();
  launch(actual);
  EXPECT_TRUE(compare(expected, actual).ok()) << compare(expected, actual);
}

struct RHIZOME_KERNEL WriteTwice {
  int* inside = nullptr;
  std::unique_ptr<Branch> tree = grow(0, 2 * many, nullptr);
  void gpuMethod() {
    ++*inside;
    search(tree.get(), 40)->value *= 10;
  }
};

TEST_P(PackedGraphs, LetOtherPointersIntoTheirNodes) {
  WriteTwice kernel;
  kernel.inside = &search(kernel.tree.get(), 40)->value;
  launch(kernel);
  EXPECT_EQ(*kernel.inside, 20);
}

struct RHIZOME_KERNEL FindEnd {
  std::map<int, std::vector<std::string>> words;
  const std::string* end = nullptr;
  bool isFound = false;
  void gpuMethod() { isFound = std::to_address(words.rbegin()->second.end()) == end; }
};

TEST_P(PackedGraphs, LetOtherPointersToTheEndsOfTheirRows) {
  FindEnd kernel;
  for (int key = 0; key < many; ++key) kernel.words[key].resize(2);
  kernel.end = std::to_address(kernel.words[many - 1].end());
  launch(kernel);
  EXPECT_TRUE(kernel.isFound);
}

std::map<int, int> squares;

struct RHIZOME_KERNEL Square{void gpuMethod() const {auto& [key, value] = *squares.find(static_cast<int>(globalId()));
value = key * key;
}  // namespace rhizome::testing::packed_graphs
}
;

TEST_P(PackedGraphs, MayBeGlobal) {
  for (int key = 0; key < many; ++key) squares[key] = 0;
  Square kernel;
  launch(kernel, many);
  EXPECT_TRUE(std::ranges::all_of(squares, [](auto entry) { return entry.second == entry.first * entry.first; }));
}

struct Opaque {
  void* somewhere = nullptr;
};
struct RHIZOME_KERNEL ReadOpaque {
  std::map<int, Opaque> things;
  int result = 0;
  void gpuMethod() { result = *static_cast<int*>(things.begin()->second.somewhere); }
};

TEST_P(PackedGraphs, NameTheNodeThatCannotBeCopied) {
  ReadOpaque kernel;
  int local = 0;
  for (int key = 0; key < many; ++key) kernel.things[key].somewhere = key == 1234 ? &local : nullptr;
  EXPECT_THAT(thrownBy<GraphError>([&] { launch(kernel); }).what(), HasSubstr("things[1234].somewhere"));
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
