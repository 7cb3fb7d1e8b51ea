// Iterators of node containers, and containers whose order depends on addresses.
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tests/graph/copies.hpp"
#include "tests/kernels/every_way.hpp"

namespace rhizome::testing::positions {

/// The containers that only iterators lead to.
struct Outside {
  std::list<long> list{2, 2, 7};
  std::map<int, int> map{{1, 10}, {2, 20}, {3, 30}};
  std::forward_list<int> chain{4, 5, 6};
};

struct RHIZOME_KERNEL Cache {
  explicit Cache(Outside& outside)
      : first(outside.list.begin()),
        last(outside.list.end()),
        entry(outside.map.rbegin()),
        link(outside.chain.begin()) {
    for (int key = 0; key < 4; ++key) places[key] = recent.insert(recent.end(), key);
    newest = places.find(3);
  }

  std::list<int> recent;
  std::unordered_map<int, std::list<int>::iterator> places;
  std::unordered_map<int, std::list<int>::iterator>::const_iterator newest;
  std::list<int>::const_iterator end = recent.end();
  std::set<int> none;
  std::set<int>::iterator noneEnd = none.end();
  std::set<int>::iterator unset{};
  std::list<long>::iterator first, last;
  std::map<int, int>::reverse_iterator entry;
  std::forward_list<int>::iterator link;
  int sum = 0;

  void gpuMethod() {
    recent.splice(end, recent, places[1]);
    places.erase(recent.front());
    recent.pop_front();
    places[9] = recent.insert(end, 9);
    sum = *newest->second + (noneEnd == none.end()) + (unset == decltype(unset)());
    for (auto place = first; place != last; ++place) sum += ++*place;
    (++entry)->second += *++link;
  }
};

struct Node {
  int id = 0;
  std::set<Node*> neighbours;
};

Node fixedNode{99, {}};

struct RHIZOME_KERNEL Network {
  Network() {
    for (int id = 0; id < 12; ++id) nodes.push_back(std::make_shared<Node>(Node{id, {}}));
    for (const auto& node : nodes) {
      for (const int step : {1, 5}) node->neighbours.insert(nodes[(node->id + step) % 12].get());
      depths[node.get()] = node->id;
      weights[{node.get(), node->id % 2}] = node->id;
      owners.insert(node);
    }
    nodes[0]->neighbours.insert(&fixedNode);
  }

  std::vector<std::shared_ptr<Node>> nodes;
  std::unordered_map<const Node*, int> depths;
  std::map<std::pair<Node*, int>, int, std::greater<>> weights;
  std::set<std::weak_ptr<Node>, std::owner_less<>> owners;
  int sum = 0;

  void gpuMethod() {
    for (const auto& node : nodes) {
      for (const Node* next : node->neighbours) sum += depths[next];
      sum += weights[{node.get(), node->id % 2}] + owners.count(node) + node->neighbours.count(&fixedNode);
    }
    depths.erase(nodes[nodes.size() - 1].get());
    for (int made = 0; made < 5; ++made) {
      const auto& node = nodes.emplace_back(std::make_shared<Node>(Node{static_cast<int>(nodes.size()), {}}));
      nodes[0]->neighbours.insert(node.get());
      depths[node.get()] = made;
      owners.insert(node);
    }
  }
};

/// Each element must be found where it is.
void expectSound(const Network& network) {
  for (const Node* next : network.nodes[0]->neighbours)
    EXPECT_EQ(network.nodes[0]->neighbours.count(const_cast<Node*>(next)), 1);
  for (const auto& entry : network.depths) EXPECT_EQ(&*network.depths.find(entry.first), &entry);
  for (const auto& entry : network.weights) EXPECT_EQ(&*network.weights.find(entry.first), &entry);
  for (const auto& node : network.nodes) EXPECT_EQ(network.owners.count(node), 1);
}

class NodePositions : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, NodePositions, allWays, nameOfWay);

TEST_P(NodePositions, IteratorsKeepTheirPlaces) {
  Outside expectedOutside;
  Outside outside;
  Cache expected(expectedOutside);
  Cache actual(outside);
  expected.gpuMethod();
  launch(actual);
  EXPECT_EQ(actual.sum, expected.sum);
  EXPECT_THAT(actual.recent, ElementsAre(2, 3, 1, 9));
  EXPECT_EQ(actual.places.at(9), std::prev(actual.end));
  EXPECT_THAT(outside.list, ElementsAre(3, 3, 8));
  EXPECT_EQ(outside.map, expectedOutside.map);
  EXPECT_EQ(actual.entry, std::next(outside.map.rbegin()));
  EXPECT_TRUE(IsClean(compare(expected, actual)));
}

TEST_P(NodePositions, AddressKeysAreFoundOnBothSides) {
  Network expected;
  Network actual;
  expected.gpuMethod();
  launch(actual);
  EXPECT_EQ(actual.sum, expected.sum);
  expectSound(actual);
  EXPECT_TRUE(IsClean(compare(expected, actual)));
}

TEST(NodePositionCopies, AddressKeysStayInOrderOnAMirror) {
  Network expected;
  Network actual;
  Mirror mirror(testDevice());
  for (int round = 0; round < 4; ++round) {
    expected.gpuMethod();
    mirror.run(actual);
    if (round == 0) continue;
    mirror.pull();
    expectSound(actual);
    if (round == 2) mirror.push(actual);
  }
  EXPECT_EQ(actual.sum, expected.sum);
  EXPECT_TRUE(IsClean(compare(expected, actual)));
}

TEST(NodePositionCopies, AreVerifiedAndSerialized) {
  Outside outside;
  Cache cache(outside);
  Network network;
  EXPECT_TRUE(RunsLikeHost(cache));
  EXPECT_TRUE(RunsLikeHost(network));

  const Graph<Cache> copy = copyOf(cache);
  EXPECT_EQ(copy->places.at(9), std::prev(copy->recent.end()));
  EXPECT_THAT(std::vector(copy->first, copy->last), ElementsAre(3, 3, 8));
  copy->places[9] = copy->recent.begin();
  EXPECT_EQ(pathsOf(compare(cache, *copy)), "places[9]");

  const Graph<Network> other = deserialize<Network>(serialize(network));
  expectSound(*other);
  EXPECT_TRUE(IsClean(compare(network, *other)));
  ++other->depths[other->nodes[3].get()];
  EXPECT_EQ(compare(network, *other).differences().size(), 1);
}

TEST(NodePositionCopies, LeaveOutAStaleIterator) {
  Outside outside;
  Cache cache(outside);
  cache.recent.pop_back();
  outside.map.clear();
  EXPECT_EQ(deserialize<Cache>(serialize(cache))->recent, cache.recent);
}

}  // namespace rhizome::testing::positions
