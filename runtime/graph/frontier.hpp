// The order in which walks visit regions.
#pragma once

#include <array>
#include <deque>
#include <optional>

#include "runtime/graph/region.hpp"

namespace rhizome::graph {

/// A work list that yields what is owned before what is borrowed. So an object is named after its owner, and the end
/// of an array is known before a pointer to it could be mistaken for a pointer to an object.
template <class Item>
class Frontier {
 public:
  void push(const Region& region, const Item& item) { queues_[urgencyOf(region)].push_back(item); }
  void pushOwned(const Item& item) { queues_[0].push_back(item); }

  std::optional<Item> pop() {
    for (std::deque<Item>& queue : queues_) {
      if (queue.empty()) continue;
      const Item item = queue.front();
      queue.pop_front();
      return item;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool holdsOnlyPointees() const { return queues_[0].empty() && queues_[1].empty(); }

 private:
  /// A flat pointee leads nowhere, so it can wait until every array is known.
  static std::size_t urgencyOf(const Region& region) {
    if (!region.isBorrowed()) return 0;
    if (region.hold == Hold::View) return 1;
    return region.plan->isFlat() || region.hold == Hold::Interior ? 3 : 2;
  }

  std::array<std::deque<Item>, 4> queues_;
};

}  // namespace rhizome::graph
