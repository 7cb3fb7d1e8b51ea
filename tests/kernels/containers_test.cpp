// Each standard container and wrapper is read, searched and changed in place on the device.
#include <algorithm>
#include <bitset>
#include <complex>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <stack>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct RHIZOME_KERNEL ChangeSequences {
  std::vector<std::string> texts{"", "fern", "long enough to live on the heap"};
  std::string_view view = "a literal";
  std::deque<int> queue = std::deque<int>(300, 5);
  std::list<int> list{1, 2, 3, 4}, noList;
  std::forward_list<int> chain{5, 6};
  std::vector<bool> flags = std::vector<bool>(130, true);
  std::stack<int> stack{{1, 2}};
  std::priority_queue<int> heap;

  void gpuMethod() {
    for (std::string& text : texts) std::reverse(text.begin(), text.end());
    for (std::size_t i = 0; i < queue.size(); ++i) queue[i] += static_cast<int>(i);
    int running = heap.top() + static_cast<int>(view.find('l') + texts[2].find("evil"));
    std::for_each(list.rbegin(), list.rend(), [&](auto& value) { value = running += value; });
    for (const int value : noList) running += value;
    for (int& value : chain) value *= running;
    for (std::size_t i = 0; i < flags.size(); i += 3) flags[i].flip();
    stack.top() = *(queue.end() - 200);
  }
};

TEST(Containers, SequencesChangeInPlace) {
  ChangeSequences kernel;
  kernel.queue.push_front(1);
  kernel.heap.push(9);
  const char* const letters = kernel.texts[2].data();
  const int* const last = &kernel.list.back();
  const std::size_t capacity = kernel.texts[2].capacity();
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_EQ(kernel.texts[1], "nref");
  EXPECT_EQ(kernel.queue[300], 305);
  EXPECT_TRUE(!kernel.flags[129] && kernel.flags[128]);
  EXPECT_TRUE(kernel.texts[2].data() == letters && kernel.texts[2].capacity() == capacity);
  EXPECT_EQ(&kernel.list.back(), last);
}

struct RHIZOME_KERNEL SearchAssociations {
  std::vector<std::string> names;
  std::map<std::string, int> stock;
  std::unordered_map<std::string, std::vector<int>> history;
  std::unordered_map<int, int> prices;
  std::multimap<int, int> orders;
  std::set<int, std::greater<>> sizes;
  std::unordered_multiset<int> bag;
  std::map<int, int> noMap;
  std::unordered_set<int> noSet;

  void gpuMethod() {
    const int id = static_cast<int>(globalId());
    int& count = stock.find(names[id])->second;
    count += history.at(names[id]).back() += prices.find(id * 7)->second++;
    for (auto [order, end] = orders.equal_range(id); order != end; ++order) order->second += count++;
    count += *sizes.lower_bound(id) + std::prev(orders.end())->first;
    count += static_cast<int>(bag.count(id % 9) + noMap.count(id) + noSet.count(id));
  }
};

TEST(Containers, AssociationsAreSearchedByManyItems) {
  SearchAssociations kernel;
  for (int i = 0; i < 50; ++i) {
    kernel.names.push_back(std::string(i, 'n'));
    kernel.stock[kernel.names.back()] = kernel.prices[i * 7] = i;
    kernel.history[kernel.names.back()] = {1, i};
    kernel.orders.emplace(i / 2, i);
    kernel.sizes.insert(i * 3);
    kernel.bag.insert(i % 7);
  }
  EXPECT_TRUE(RunsLikeHost(kernel, 50));
  EXPECT_THAT(kernel.history.at("nnn"), ElementsAre(1, 6));
}

struct RHIZOME_KERNEL ChangeWrappers {
  int target = 4;
  std::optional<int> present = 5, absent;
  std::optional<int*> pointer;
  std::optional<std::string> title = std::string(30, 't');
  std::variant<int, std::vector<int>> kept = std::vector{1, 2};
  std::variant<long, int*> toPointer = 1L, toNumber = &target;
  std::tuple<char, std::pair<short, std::string>> tuple{'a', {1, "b"}};
  std::complex<float> complex{1, 2};
  std::bitset<70> bits = 5;
  std::minstd_rand engine;

  void gpuMethod() {
    absent = *std::exchange(present, std::nullopt) + absent.value_or(100);
    pointer = &target;
    title->back() = '!';
    std::get<1>(kept)[1] = *std::get<1>(toNumber);
    toPointer = &std::get<1>(kept)[0];
    toNumber = 1L << 40;
    std::swap(std::get<0>(tuple), std::get<1>(tuple).second[0]);
    complex *= complex;
    bits <<= 66;
    target = static_cast<int>(engine());
  }
};

TEST(Containers, WrappersMayChangeWhatTheyHold) {
  ChangeWrappers kernel;
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_TRUE(!kernel.present && kernel.absent == 105 && kernel.pointer == &kernel.target);
  EXPECT_EQ(std::get<1>(kernel.toPointer), std::get<1>(kernel.kept).data());
  EXPECT_EQ(std::get<0>(kernel.toNumber), 1L << 40);
}

struct RHIZOME_KERNEL SwapStorage {
  std::vector<int> first{1}, second{2, 3};
  std::map<int, int> full{{1, 2}, {3, 4}}, empty;
  std::deque<int> queue{1, 2}, otherQueue{3};
  std::unordered_map<int, int> table{{1, 2}}, noTable;

  void gpuMethod() {
    first.swap(second);
    full.swap(empty);
    queue.swap(otherQueue);
    table.swap(noTable);
  }
};

TEST(Containers, MayExchangeTheirStorage) {
  SwapStorage kernel;
  const int* const numbers = kernel.second.data();
  const int* const node = &kernel.full.at(3);
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_TRUE(kernel.first.data() == numbers && &kernel.empty.at(3) == node && kernel.full.empty());
  EXPECT_TRUE(kernel.otherQueue.back() == 2 && kernel.noTable.at(1) == 2 && !kernel.table.contains(1));
}

}  // namespace
}  // namespace rhizome::testing
