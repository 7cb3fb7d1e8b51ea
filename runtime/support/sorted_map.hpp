// An ordered map from addresses, for millions of small entries. They lie in short sorted arrays, so there is no node
// for each, and a lookup near the previous one searches a single array.
#pragma once

#include <iterator>

#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// Keys may repeat. Any change invalidates iterators. Even lookups must come from one thread at a time.
template <class Value>
class SortedMap {
 public:
  struct Entry {
    Address key;
    Value value;
  };

  struct Iterator {
    const SortedMap* map;
    std::size_t run;
    std::size_t index;

    Entry& operator*() const { return const_cast<Entry&>(map->runs_[run][index]); }
    Entry* operator->() const { return &**this; }
    Iterator& operator++() { return *this = map->at(run, index + 1); }
    bool operator==(const Iterator&) const = default;
  };

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] Iterator begin() const { return at(0, 0); }
  [[nodiscard]] Iterator end() const { return at(runs_.size(), 0); }
  /// The first entry whose key is at least `key`.
  [[nodiscard]] Iterator from(Address key) const {
    Iterator before = key == 0 ? end() : floor(key - 1);
    return before == end() ? begin() : ++before;
  }
  /// The last entry whose key is at most `key`, or `end()`.
  [[nodiscard]] Iterator floor(Address key) const {
    if (empty() || key < firsts_.front()) return end();
    const bool isNear =
        hint_ < runs_.size() && firsts_[hint_] <= key && (hint_ + 1 == runs_.size() || key < firsts_[hint_ + 1]);
    if (!isNear) hint_ = std::ranges::upper_bound(firsts_, key) - firsts_.begin() - 1;
    const std::vector<Entry>& run = runs_[hint_];
    const auto after = run.back().key <= key ? run.end() : std::ranges::upper_bound(run, key, {}, &Entry::key);
    return {this, hint_, static_cast<std::size_t>(after - run.begin() - 1)};
  }

  /// Of the entries whose keys lie in `keys`, in order.
  [[nodiscard]] std::vector<Value> values(AddressRange keys = allAddresses) const {
    std::vector<Value> found;
    for (Iterator next = from(keys.start); next != end() && next->key < keys.end; ++next) found.push_back(next->value);
    return found;
  }

  /// After any entries with the same key.
  Iterator insert(Address key, Value value) {
    Iterator place = floor(key);
    place = place == end() ? Iterator{this, 0, 0} : Iterator{this, place.run, place.index + 1};
    if (empty() || runs_[place.run].size() == longestRun) place = split(place, key);
    std::vector<Entry>& run = runs_[place.run];
    run.insert(run.begin() + place.index, {key, value});
    firsts_[place.run] = run.front().key;
    return place;
  }

  /// Returns the next entry. Never allocates.
  Iterator erase(Iterator place) {
    std::vector<Entry>& run = runs_[place.run];
    run.erase(run.begin() + place.index);
    if (!run.empty()) {
      firsts_[place.run] = run.front().key;
      return at(place.run, place.index);
    }
    runs_.erase(runs_.begin() + place.run);
    firsts_.erase(firsts_.begin() + place.run);
    return at(place.run, 0);
  }

 private:
  static constexpr std::size_t longestRun = 128;

  [[nodiscard]] Iterator at(std::size_t run, std::size_t index) const {
    return run < runs_.size() && index == runs_[run].size() ? Iterator{this, run + 1, 0} : Iterator{this, run, index};
  }

  /// Makes room at `place`, and returns where that is now. Keys that only rise leave their runs full.
  Iterator split(Iterator place, Address key) {
    const bool appends = empty() || (place.run + 1 == runs_.size() && place.index == longestRun);
    const std::size_t kept = appends ? place.index : longestRun / 2;
    const std::size_t next = empty() ? 0 : place.run + 1;
    std::vector<Entry> tail;
    tail.reserve(empty() ? 4 : longestRun);
    if (!appends) tail.assign(runs_[place.run].begin() + kept, runs_[place.run].end());
    if (firsts_.size() == firsts_.capacity()) firsts_.reserve(2 * firsts_.size() + 1);
    runs_.insert(runs_.begin() + next, std::move(tail));
    firsts_.insert(firsts_.begin() + next, appends ? key : runs_[next].front().key);
    if (!appends) runs_[place.run].resize(kept);
    return place.index < kept ? place : Iterator{this, next, place.index - kept};
  }

  std::vector<std::vector<Entry>> runs_;  ///< None is empty.
  std::vector<Address> firsts_;           ///< The first key of each run.
  mutable std::size_t hint_ = 0;          ///< The run of the last lookup.
};

}  // namespace rhizome::runtime
