// Maps, lists, trees and graphs that travel packed, in one launch of each kind.
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/forest.hpp"
#include "tests/kernels/optimized.hpp"

namespace rhizome::testing::packed_graphs {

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
  EXPECT_THAT(launch(kernel).bytesToDevice, IfOptimized(::testing::Lt(objects + 4096)));
  EXPECT_EQ(kernel.found, 75);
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
  EXPECT_THAT(kernel.distances, IfOptimized(::testing::Each(24)));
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

void square(int number) {
  auto& [key, value] = *squares.find(number);
  value = key * key;
}

TEST_P(PackedGraphs, MayBeGlobal) {
  for (int key = 0; key < many; ++key) squares[key] = 0;
  auto kernel = [](int number) { square(number); };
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

}  // namespace rhizome::testing::packed_graphs
