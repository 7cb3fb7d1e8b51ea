// Hash tables keyed by address. Objects that are close in memory share a page of the table, so a lookup is one probe
// of a small table and an index, however many objects there are.
#pragma once

#include <bitset>
#include <memory>
#include <vector>

#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// A hash table from numbers to pages, which start out value-initialized.
template <class Page>
class PageTable {
 public:
  /// Null if there is none.
  [[nodiscard]] const Page* find(std::uint64_t key) const { return entries_[probe(key)].page.get(); }

  Page& operator[](std::uint64_t key) {
    Entry& entry = entries_[probe(key)];
    return entry.page ? *entry.page : add(key);
  }

 private:
  struct Entry {
    std::uint64_t key = 0;
    std::unique_ptr<Page> page;
  };

  [[nodiscard]] std::size_t probe(std::uint64_t key) const {
    constexpr std::uint64_t goldenRatio = 0x9e37'79b9'7f4a'7c15;
    std::size_t index = key * goldenRatio >> (64 - bits_);
    while (entries_[index].page && entries_[index].key != key) index = (index + 1) & (entries_.size() - 1);
    return index;
  }

  Page& add(std::uint64_t key) {
    if (++count_ * 2 > entries_.size()) {
      std::vector<Entry> old(entries_.size() * 2);
      old.swap(entries_);
      ++bits_;
      for (Entry& entry : old)
        if (entry.page) entries_[probe(entry.key)] = std::move(entry);
    }
    return *(entries_[probe(key)] = {key, std::make_unique<Page>()}).page;
  }

  unsigned bits_ = 4;
  std::size_t count_ = 0;
  std::vector<Entry> entries_ = std::vector<Entry>(std::size_t{1} << bits_);
};

/// A set of (address, tag) pairs, for a few million different tags at most.
class AddressSet {
 public:
  /// Returns whether the pair is new.
  bool insert(Address address, std::uint32_t tag) {
    auto bit = pages_[keyOf(address, tag)][address / wordBytes % pageWords];
    const bool isNew = !bit;
    bit = true;
    return isNew;
  }

  [[nodiscard]] bool contains(Address address, std::uint32_t tag) const {
    const auto* page = pages_.find(keyOf(address, tag));
    return page && (*page)[address / wordBytes % pageWords];
  }

 private:
  /// Most objects are aligned to a word, so each place within a word has pages of its own.
  static constexpr std::uint64_t wordBytes = 8;
  static constexpr std::uint64_t pageWords = 1 << 13;

  static std::uint64_t keyOf(Address address, std::uint64_t tag) {
    return (address / (wordBytes * pageWords) * wordBytes + address % wordBytes) ^ tag << 42;
  }

  PageTable<std::bitset<pageWords>> pages_;
};

}  // namespace rhizome::runtime
