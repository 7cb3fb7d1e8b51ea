#include "tools/benchmarks/allocation/workloads.hpp"

#include <cstdlib>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace rhizome::benchmark {
namespace {

std::uint64_t mapOfStrings() {
  std::minstd_rand random;
  std::map<unsigned, std::string> map;
  for (int step = 0; step < 400'000; ++step) {
    const auto [entry, isNew] = map.try_emplace(random() % 20'000, 16 + step % 100, 'x');
    if (!isNew) map.erase(entry);
  }
  return map.size();
}

std::uint64_t hashTables() {
  std::uint64_t sum = 0;
  for (int round = 0; round < 20; ++round) {
    std::unordered_map<int, int> table;
    for (int key = 0; key < 50'000; ++key) table[key * 7] = key;
    sum += table.size();
  }
  return sum;
}

std::uint64_t growingVectors() {
  std::uint64_t sum = 0;
  for (int round = 0; round < 20; ++round) {
    std::vector<std::vector<int>> rows(5'000);
    for (std::size_t row = 0; row < rows.size(); ++row)
      for (std::size_t column = 0; column < row % 200; ++column) rows[row].push_back(round);
    sum += rows.back().size();
  }
  return sum;
}

struct TreeNode {
  std::unique_ptr<TreeNode> left, right;

  explicit TreeNode(int depth) {
    if (depth == 0) return;
    left = std::make_unique<TreeNode>(depth - 1);
    right = std::make_unique<TreeNode>(depth - 1);
  }
  std::uint64_t count() const { return left ? 1 + left->count() + right->count() : 1; }
};

std::uint64_t binaryTrees() {
  std::uint64_t sum = 0;
  for (int round = 0; round < 40; ++round) sum += TreeNode(15).count();
  return sum;
}

std::uint64_t treesOnTwoThreads() {
  std::future<std::uint64_t> other = std::async(std::launch::async, binaryTrees);
  return binaryTrees() + other.get();
}

/// Every page is new, and so is its shadow.
std::uint64_t longList() { return std::list<int>(2'000'000).size(); }

/// Replaces random ones of a thousand blocks, and does nothing with them.
template <class Allocate, class Release>
std::uint64_t churn(Allocate allocate, Release release) {
  std::minstd_rand random;
  std::vector<void*> blocks(1024);
  for (int step = 0; step < 3'000'000; ++step) {
    const std::size_t bits = random();
    void*& block = blocks[bits % 1024];
    release(block);
    block = allocate(1 + bits / 1024 % 256);
  }
  for (void* block : blocks) release(block);
  return random();
}

std::uint64_t bareNew() {
  return churn([](std::size_t size) { return operator new(size); }, [](void* block) { operator delete(block); });
}

std::uint64_t bareMalloc() {
  return churn([](std::size_t size) { return std::malloc(size); }, [](void* block) { std::free(block); });
}

}  // namespace

std::span<const AllocationWorkload> allocationWorkloads() {
  static constexpr AllocationWorkload workloads[] = {{"map-of-strings", mapOfStrings},
                                                     {"hash-tables", hashTables},
                                                     {"growing-vectors", growingVectors},
                                                     {"binary-trees", binaryTrees},
                                                     {"two-threads", treesOnTwoThreads},
                                                     {"long-list", longList},
                                                     {"bare-new", bareNew},
                                                     {"bare-malloc", bareMalloc}};
  return workloads;
}

}  // namespace rhizome::benchmark
