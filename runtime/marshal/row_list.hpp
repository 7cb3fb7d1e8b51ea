// The records of packed rows, which many threads write at once, and the index that finds a row by a host address.
#pragma once

#include <atomic>
#include <span>

#include "runtime/support/chunk_pool.hpp"
#include "runtime/types/region.hpp"

namespace rhizome::runtime {

/// A block, or an *inner* row: what an optional, a member array or the like holds inside the block before it.
struct Row {
  Address host;
  Address owner;         ///< The slot that reached it; 0 if it is shared or borrowed.
  std::uint32_t offset;  ///< On the device, from the base of its batch.
  std::uint32_t used;
  std::uint32_t size;  ///< With spare capacity.
  std::uint32_t planId : 24;
  Ownership ownership : 4;
  bool isNewArray : 1;      ///< It came from `new[]`.
  bool isBookkeeping : 1;   ///< As in `Region`.
  bool isArrayOfOwner : 1;  ///< Its address is the first word of its container.

  [[nodiscard]] bool isInner() const { return ownership == Ownership::Inline; }
  [[nodiscard]] AddressRange onHost() const { return AddressRange::of(host, size); }
  /// The same, but an empty block has one byte, so that an address can lead to it.
  [[nodiscard]] AddressRange extent() const { return AddressRange::of(host, std::max(size, 1U)); }
};

/// How many objects ahead a loop asks for the memory that it will need.
inline constexpr std::uint32_t prefetchDistance = 8;

/// Rows that one thread has listed one after another. They keep that order on the device.
struct RowBatch {
  static constexpr std::uint32_t capacity = 254;  ///< So that it fits in 8 KiB.

  [[nodiscard]] std::span<const Row> rows() const { return {storage, count}; }
  /// The row that is `distance` after one of its own, or else its last.
  [[nodiscard]] const Row& after(const Row& row, std::uint32_t distance) const {
    return storage[std::min<std::size_t>(&row - storage + distance, count - 1)];
  }

  Address base;         ///< From the start of all the rows on the device.
  AddressRange onBase;  ///< The blocks that its rows are or lie in, from `base`.
  RowBatch* next;       ///< That the same thread went on with.
  std::uint32_t number;
  std::uint32_t count;
  Row storage[capacity];
};

class RowList {
 public:
  /// A row's place in the list.
  struct Entry {
    const RowBatch* batch = nullptr;
    const Row* row = nullptr;

    explicit operator bool() const { return row != nullptr; }
  };

  /// A row's number is that of its batch times this, plus its place there.
  static constexpr std::uint32_t numbersInBatch = std::bit_ceil(RowBatch::capacity);
  /// Rows start at multiples of this on the host, or cannot be indexed.
  static constexpr std::uint64_t wordBytes = sizeof(Address);

  /// Threads may add batches, add rows to the index and search it, all at once.
  RowBatch& addBatch();
  [[nodiscard]] std::uint32_t batchCount() const { return batches_.size(); }
  [[nodiscard]] RowBatch& batch(std::uint32_t number) const { return batches_[number]; }

  /// Adds a block that may be in the index already, or overlap one that is. Then it returns false. Of a long block,
  /// only the start is found until `indexLongRows` is called.
  bool claim(Entry entry);
  /// Adds all the blocks, which cannot overlap, unless that has been done. Throws `CopyError` for an unaligned one.
  void index();
  /// Completes the index for the batches from `first` on. Throws `CopyError` if blocks that `mayOverlap` do.
  void indexLongRows(std::uint32_t first, bool mayOverlap);

  /// The block that holds `address`, in a list that has its index.
  [[nodiscard]] Entry find(Address address) const;
  /// A search takes two steps that may miss the cache. These start the first, and the second.
  void prefetchEntry(Address address) const;
  void prefetchRow(Address address) const;
  /// Whether any block meets `host`.
  [[nodiscard]] bool meets(AddressRange host) const;

 private:
  /// Each word of a block's first bytes has an entry in a table. The rest are found by a binary search.
  static constexpr std::uint64_t shortBytes = 256;
  static constexpr unsigned leafBits = 16;
  static constexpr unsigned directoryBits = 11;
  static constexpr unsigned depth = 3;

  /// It holds the numbers of rows, plus one.
  using Leaf = std::array<std::uint32_t, (1U << leafBits) / wordBytes>;
  using Directory = std::array<void*, 1U << directoryBits>;  ///< Of directories or leaves.

  static std::size_t placeIn(unsigned level, Address address) {
    return (address >> (leafBits + directoryBits * (depth - 1 - level))) % std::tuple_size_v<Directory>;
  }
  template <class T>
  static T read(T& entry) {
    return std::atomic_ref(entry).load(std::memory_order_acquire);
  }
  /// Null if there is none.
  [[nodiscard]] Leaf* leafAt(Address address) const;
  [[nodiscard]] std::uint32_t numberAt(Address address) const;
  Leaf& addLeafAt(Address address);
  template <class Mark>
  bool forEachWordOf(Entry entry, Mark mark);
  [[nodiscard]] Entry entryOf(std::uint32_t number) const;
  [[nodiscard]] bool meetsShortRow(AddressRange host) const;
  [[nodiscard]] Entry findLong(AddressRange host) const;

  ChunkPool<RowBatch> batches_;
  ChunkPool<Directory> directories_;
  Directory* root_ = nullptr;
  ChunkPool<Leaf> leaves_;
  std::vector<std::pair<AddressRange, std::uint32_t>> longRows_;  ///< Sorted, with their numbers.
  bool isIndexed_ = false;
};

inline RowList::Leaf* RowList::leafAt(Address address) const {
  if (address >> (leafBits + directoryBits * depth) != 0) return nullptr;
  void* next = root_;
  for (unsigned level = 0; level < depth && next; ++level)
    next = read((*static_cast<Directory*>(next))[placeIn(level, address)]);
  return static_cast<Leaf*>(next);
}

inline RowList::Entry RowList::entryOf(std::uint32_t number) const {
  const RowBatch& holder = batches_[number / numbersInBatch];
  return {&holder, &holder.storage[number % numbersInBatch]};
}

inline std::uint32_t RowList::numberAt(Address address) const {
  Leaf* const leaf = leafAt(address);
  return leaf ? read((*leaf)[address / wordBytes % leaf->size()]) : 0;
}

inline void RowList::prefetchEntry(Address address) const {
  if (const Leaf* const leaf = leafAt(address)) __builtin_prefetch(&(*leaf)[address / wordBytes % leaf->size()]);
}

inline void RowList::prefetchRow(Address address) const {
  if (const std::uint32_t number = numberAt(address)) __builtin_prefetch(entryOf(number - 1).row);
}

inline RowList::Entry RowList::find(Address address) const {
  if (const std::uint32_t number = numberAt(address)) {
    const Entry entry = entryOf(number - 1);
    return address < entry.row->extent().end ? entry : Entry{};
  }
  return longRows_.empty() ? Entry{} : findLong(AddressRange::of(address, 1));
}

}  // namespace rhizome::runtime
