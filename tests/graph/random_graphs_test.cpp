// Properties of random graphs with sharing and cycles. CTest fixes the seed through RC_PARAMS.
#include <rapidcheck.h>

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <variant>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

struct Vertex {
  virtual ~Vertex() = default;

  int value = 0;
  std::string name;
  std::vector<int> numbers;
  std::deque<int> queue;
  std::list<int> list;
  std::map<int, int> map;
  std::unordered_map<int, int> table;
  std::variant<int, std::vector<int>> choice;
  std::unique_ptr<Vertex> child;
  std::shared_ptr<Vertex> shared;
  std::weak_ptr<Vertex> weak;
  std::vector<Vertex*> edges;
  const int* inside = nullptr;
  std::span<const int> window;
};

struct Weighted : Vertex {
  std::optional<int> weight = 0;
};

/// One integer of a graph, and the path of owners that leads to it.
struct Site {
  std::string path;
  int* value;
};

/// The graph that a list of random numbers describes. A shorter list, or smaller numbers, give a simpler graph.
class RandomGraph {
 public:
  explicit RandomGraph(std::vector<unsigned> choices) : choices_(std::move(choices)) {
    do {
      const std::string path = "[" + std::to_string(roots.size()) + "]->";
      roots.push_back(pick(2) ? std::shared_ptr<Vertex>(newVertex()) : std::make_shared<Vertex>());
      fill(*roots.back(), path);
    } while (next_ < choices_.size());
    for (Vertex* vertex : vertices_) connect(*vertex);
  }
  RandomGraph(const RandomGraph&) = delete;
  ~RandomGraph() {
    for (Vertex* vertex : vertices_) vertex->shared.reset();
  }

  std::vector<std::shared_ptr<Vertex>> roots;
  std::vector<Site> sites;

 private:
  std::size_t pick(std::size_t bound) { return choices_.empty() ? 0 : choices_[next_++ % choices_.size()] % bound; }

  std::unique_ptr<Vertex> newVertex() { return pick(2) ? std::make_unique<Weighted>() : std::make_unique<Vertex>(); }

  void note(const std::string& path, int& value) {
    value = static_cast<int>(pick(3));  // Few values, so that sharing cannot be told from values alone.
    sites.push_back({path, &value});
  }

  void noteAll(const std::string& path, auto& sequence) {
    sequence.resize(pick(4));
    for (int index = 0; int& value : sequence) note(path + "[" + std::to_string(index++) + "]", value);
  }

  void noteKeys(const std::string& path, auto& map) {
    for (std::size_t left = pick(5); left > 0; --left) map[static_cast<int>(pick(50))];
    for (auto& [key, value] : map) note(path + "[" + std::to_string(key) + "]", value);
  }

  void fill(Vertex& vertex, const std::string& path) {
    vertices_.push_back(&vertex);
    vertex.name.assign(pick(32), 'n');
    note(path + "value", vertex.value);
    noteAll(path + "numbers", vertex.numbers);
    noteAll(path + "queue", vertex.queue);
    noteAll(path + "list", vertex.list);
    noteKeys(path + "map", vertex.map);
    noteKeys(path + "table", vertex.table);
    if (pick(2)) noteAll("std::get<1>(" + path + "choice)", vertex.choice.emplace<1>());
    if (auto* weighted = dynamic_cast<Weighted*>(&vertex)) note("*" + path + "weight", *weighted->weight);
    if (next_ < choices_.size() && pick(2)) fill(*(vertex.child = newVertex()), path + "child->");
  }

  void connect(Vertex& vertex) {
    if (pick(2)) vertex.shared = roots[pick(roots.size())];
    if (pick(2)) vertex.weak = roots[pick(roots.size())];
    for (std::size_t left = pick(3); left > 0; --left) vertex.edges.push_back(vertices_[pick(vertices_.size())]);
    if (pick(2)) vertex.inside = sites[pick(sites.size())].value;
    const std::vector<int>& viewed = vertices_[pick(vertices_.size())]->numbers;
    if (!viewed.empty()) vertex.window = std::span(viewed).subspan(pick(viewed.size()));
  }

  std::vector<unsigned> choices_;
  std::size_t next_ = 0;
  std::vector<Vertex*> vertices_;
};

std::vector<unsigned> randomChoices() {
  return *rc::gen::scale(4, rc::gen::container<std::vector<unsigned>>(rc::gen::inRange(0U, 1000U)));
}

TEST(RandomGraphs, TheCopyIsEqualAndIndependent) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<unsigned> choices = randomChoices();
    const Image image = serialize(RandomGraph(choices).roots);
    const auto copy = deserialize<decltype(RandomGraph::roots)>(image);
    const RandomGraph twin(choices);
    RC_ASSERT(pathsOf(compare(twin.roots, *copy)) == "");
    RC_ASSERT(sameBytes(image, serialize(twin.roots)));
    RC_ASSERT(sameBytes(image, serialize(*copy)));
  }));
}

TEST(RandomGraphs, AnyVertexLeadsToAnEqualCopy) {
  EXPECT_TRUE(rc::check([] {
    const RandomGraph graph(randomChoices());
    // Seen from here, the owners of much that is reached are outside the graph.
    const std::vector<Vertex*>& edges = graph.roots.back()->edges;
    const Image image = serialize(edges);
    const auto copy = deserialize<std::vector<Vertex*>>(image);
    RC_ASSERT(pathsOf(compare(edges, *copy)) == "");
    RC_ASSERT(sameBytes(image, serialize(*copy)));
  }));
}

TEST(RandomGraphs, OneChangeIsFoundAtItsPath) {
  EXPECT_TRUE(rc::check([] {
    const RandomGraph graph(randomChoices());
    const auto copy = deserialize<decltype(graph.roots)>(serialize(graph.roots));
    const Site& site = graph.sites[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, graph.sites.size()))];
    ++*site.value;
    RC_ASSERT(pathsOf(compare(*copy, graph.roots)) == site.path);
  }));
}

TEST(RandomGraphs, OneRedirectedPointerIsFound) {
  EXPECT_TRUE(rc::check([] {
    const RandomGraph graph(randomChoices());
    const auto copy = deserialize<decltype(graph.roots)>(serialize(graph.roots));
    const int* const target = graph.sites[*rc::gen::inRange<std::size_t>(0, graph.sites.size())].value;
    const bool unchanged = std::exchange(graph.roots.back()->inside, target) == target;
    RC_ASSERT(compare(*copy, graph.roots).ok() == unchanged);
  }));
}

}  // namespace
}  // namespace rhizome::testing
