// Containers that grow and shrink on the device, and algorithms that need the library's compiled parts, against the
// host.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>
#include <numeric>
#include <random>
#include <set>
#include <unordered_set>

#include "tests/kernels/mapping.hpp"

namespace rhizome::testing {
namespace {

std::vector<unsigned> librarySeeds() {
  std::vector<unsigned> seeds(32);
  std::iota(seeds.begin(), seeds.end(), 1);
  return seeds;
}

TEST(Library, TreesTakeTheHostsShape) {
  EXPECT_TRUE(MapsLikeHost(librarySeeds(), [](unsigned seed) {
    std::minstd_rand random(seed);
    std::set<unsigned> keys;
    std::uint64_t shapes = 0;
    for (int step = 0; step < 500; ++step) {
      if (const auto [place, isNew] = keys.insert(random() % (4 * seed)); !isNew) keys.erase(place);
      for (auto key = keys.begin(); key != keys.end(); ++key) {
        const std::_Rb_tree_node_base& node = *key._M_node;
        shapes = shapes * 31 + *key * 8 + node._M_color * 4 + (node._M_left ? 2 : 0) + (node._M_right ? 1 : 0);
      }
    }
    return std::pair(shapes, keys);
  }));
}

TEST(Library, HashTablesGrowAndIterateAsOnTheHost) {
  EXPECT_TRUE(MapsLikeHost(librarySeeds(), [](unsigned seed) {
    std::minstd_rand random(seed);
    std::unordered_set<unsigned> keys;
    keys.max_load_factor(static_cast<float>(seed) / 8);
    std::vector<std::size_t> history;
    for (int step = 0; step < 300; ++step) {
      keys.insert(random() % 1000);
      if (step % 100 == 99) keys.rehash(random() % 500);
      history.push_back(keys.bucket_count());
    }
    history.insert(history.end(), keys.begin(), keys.end());
    return history;
  }));
}

TEST(Library, EveryBucketCountEqualsTheHosts) {
  const std::__detail::_Prime_rehash_policy policy;
  std::vector<std::size_t> wanted{0};
  for (std::size_t count = 1; count < UINT32_MAX - 4; count = policy._M_next_bkt(count) + 1) wanted.push_back(count);
  EXPECT_TRUE(
      MapsLikeHost(wanted, [](std::size_t count) { return std::__detail::_Prime_rehash_policy()._M_next_bkt(count); }));
}

TEST(Library, ListsGrowAndShrink) {
  EXPECT_TRUE(MapsLikeHost(librarySeeds(), [](unsigned seed) {
    std::minstd_rand random(seed);
    std::list<unsigned> values;
    for (int step = 0; step < 40; ++step) values.insert(step % 2 ? values.begin() : values.end(), random() % 20);
    values.remove(seed);
    values.sort();
    values.unique();
    return values;
  }));
}

TEST(Library, QsortOrdersEqualElementsAsOnTheHost) {
  EXPECT_TRUE(MapsLikeHost(librarySeeds(), [](unsigned seed) {
    const auto byTens = [](const void* left, const void* right) {
      return *static_cast<const int*>(left) / 10 - *static_cast<const int*>(right) / 10;
    };
    std::minstd_rand random(seed);
    std::array<int, 32> values{};
    for (int& value : values) value = static_cast<int>(random() % 100);
    std::qsort(values.data(), seed, sizeof(int), byTens);
    const int wanted = 50;
    const auto* found = static_cast<const int*>(std::bsearch(&wanted, values.data(), seed, sizeof(int), byTens));
    return std::pair(values, found ? found - values.data() : -1);
  }));
}

}  // namespace
}  // namespace rhizome::testing
