// The order in which traversals visit regions.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "runtime/types/region.hpp"

namespace rhizome::runtime {

/// Yields what is owned before what is borrowed. So a path names an object by its owner, and the end of an array is
/// known before a pointer to it could be mistaken for a pointer to an object.
template <class Item>
class Worklist {
 public:
  void push(const Region& region, const Item& item) { queues_[queueFor(region)].items.push_back(item); }
  void pushOwned(const Item& item) { queues_[0].items.push_back(item); }

  std::optional<Item> pop() {
    for (Queue& queue : queues_)
      if (!queue.empty()) return queue.pop();
    return std::nullopt;
  }

  [[nodiscard]] bool holdsOnlyPointees() const { return queues_[0].empty() && queues_[1].empty(); }

 private:
  /// Unlike a `std::deque`, it keeps its memory in one piece, which the next traversal can use again.
  struct Queue {
    PooledVector<Item> items;
    std::size_t next = 0;

    [[nodiscard]] bool empty() const { return next == items.size(); }

    Item pop() {
      const Item item = items[next++];
      if (empty() || (next > 1024 && next > 4 * (items.size() - next)))
        items.erase(items.begin(), items.begin() + std::exchange(next, 0));
      return item;
    }
  };

  /// A flat pointee leads nowhere, so it can wait until every array is known.
  static std::size_t queueFor(const Region& region) {
    if (!region.isBorrowed()) return 0;
    if (region.ownership == Ownership::View) return 1;
    return region.plan->isFlat() || region.ownership == Ownership::Interior ? 3 : 2;
  }

  std::array<Queue, 4> queues_;
};

}  // namespace rhizome::runtime
