// Maps, lists and a tree that are large enough to travel packed, and kernels that change them.
#pragma once

#include <array>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::packed_graphs {

constexpr int many = 2500;

struct Branch {
  int key = 0;
  int value = 0;
  Branch* parent = nullptr;
  std::array<std::unique_ptr<Branch>, 2> children;
};

inline std::unique_ptr<Branch> grow(int first, int last, Branch* parent) {
  if (first == last) return nullptr;
  auto branch = std::make_unique<Branch>(first + (last - first) / 3, 1, parent);
  branch->children = {grow(first, branch->key, branch.get()), grow(branch->key + 1, last, branch.get())};
  return branch;
}

inline Branch* search(Branch* branch, int key) {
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

}  // namespace rhizome::testing::packed_graphs
