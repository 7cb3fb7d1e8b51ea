#include "runtime/marshal/row_list.hpp"

#include "runtime/support/parallel.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime {
namespace {

constexpr std::uint64_t batchesPerTask = 16;

std::uint32_t numberOf(RowList::Entry entry) {
  return entry.batch->number * RowList::numbersInBatch + (entry.row - entry.batch->storage);
}

/// The chunk that `entry` leads to. If two threads add one, the loser's stays unused.
template <class Chunk>
Chunk& chunkAt(void*& entry, ChunkPool<Chunk>& pool) {
  void* known = std::atomic_ref(entry).load(std::memory_order_acquire);
  if (known) return *static_cast<Chunk*>(known);
  Chunk& added = pool[pool.add()];
  added.fill({});
  return std::atomic_ref(entry).compare_exchange_strong(known, &added) ? added : *static_cast<Chunk*>(known);
}

}  // namespace

RowBatch& RowList::addBatch() {
  const std::uint32_t number = batches_.add();
  if (number >= UINT32_MAX / numbersInBatch) throw CopyError("it has too many blocks");
  RowBatch& added = batches_[number];
  added.next = nullptr;
  added.number = number;
  added.count = 0;
  return added;
}

RowList::Leaf& RowList::addLeafAt(Address address) {
  if (address >> (leafBits + directoryBits * depth) != 0) throw CopyError("its address is too large");
  Directory* next = root_;
  for (unsigned level = 0; level + 1 < depth; ++level) next = &chunkAt((*next)[placeIn(level, address)], directories_);
  return chunkAt((*next)[placeIn(depth - 1, address)], leaves_);
}

/// Calls `mark` with the table's entries for a block, for as long as it returns true.
template <class Mark>
bool RowList::forEachWordOf(Entry entry, Mark mark) {
  const Address start = entry.row->host;
  if (start % wordBytes != 0) throw CopyError("it is not aligned");
  Leaf* leaf = nullptr;
  for (Address word = start; word < std::min(entry.row->extent().end, start + shortBytes); word += wordBytes) {
    const std::size_t place = word / wordBytes % std::tuple_size_v<Leaf>;
    if (!leaf || place == 0) leaf = &addLeafAt(word);
    if (!mark(std::atomic_ref((*leaf)[place]), word == start)) return false;
  }
  return true;
}

bool RowList::claim(Entry entry) {
  const std::uint32_t number = numberOf(entry) + 1;
  return forEachWordOf(entry, [&](std::atomic_ref<std::uint32_t> word, bool isFirst) {
    std::uint32_t none = 0;
    if (word.compare_exchange_strong(none, number)) return true;
    if (!isFirst) throw CopyError("it overlaps another");
    return false;
  });
}

void RowList::index() {
  if (isIndexed_) return;
  if (!root_) (root_ = &directories_[directories_.add()])->fill(nullptr);
  std::atomic<bool> hasLongRows = false;
  inParallelRuns(batchCount(), batchesPerTask, [&](std::uint64_t next, std::uint64_t end) {
    for (; next < end; ++next) {
      const RowBatch& batch = batches_[next];
      for (const Row& row : batch.rows()) {
        prefetchEntry(batch.after(row, prefetchDistance).host);
        const Entry entry{&batch, &row};
        const auto mark = [number = numberOf(entry) + 1](std::atomic_ref<std::uint32_t> word, bool /*isFirst*/) {
          word.store(number, std::memory_order_relaxed);
          return true;
        };
        if (!row.isInner()) forEachWordOf(entry, mark);
        if (row.size > shortBytes && !hasLongRows) hasLongRows = true;
      }
    }
  });
  longRows_.clear();
  if (hasLongRows) indexLongRows(0, /*mayOverlap=*/false);
  isIndexed_ = true;
}

void RowList::indexLongRows(std::uint32_t first, bool mayOverlap) {
  const std::size_t known = longRows_.size();
  std::mutex mutex;
  inParallelRuns(batchCount() - first, batchesPerTask, [&](std::uint64_t next, std::uint64_t end) {
    decltype(longRows_) found;
    for (; next < end; ++next) {
      for (const Row& row : batches_[first + next].rows()) {
        if (row.size <= shortBytes || row.isInner()) continue;
        found.emplace_back(row.onHost(), numberOf({&batches_[first + next], &row}));
        if (mayOverlap && meetsShortRow({row.host + shortBytes, row.onHost().end}))
          throw CopyError("it overlaps another");
      }
    }
    const std::scoped_lock lock(mutex);
    longRows_.insert(longRows_.end(), found.begin(), found.end());
  });
  std::sort(longRows_.begin() + known, longRows_.end());
  std::inplace_merge(longRows_.begin(), longRows_.begin() + known, longRows_.end());
  if (std::ranges::adjacent_find(longRows_, &AddressRange::meets, &decltype(longRows_)::value_type::first) !=
      longRows_.end())
    throw CopyError("it overlaps another");
}

RowList::Entry RowList::findLong(AddressRange host) const {
  const auto next = std::ranges::upper_bound(longRows_, host.start, {}, [](const auto& row) { return row.first.end; });
  return next != longRows_.end() && next->first.start < host.end ? entryOf(next->second) : Entry{};
}

bool RowList::meetsShortRow(AddressRange host) const {
  for (Address word = host.start & -wordBytes; word < host.end;) {
    const Address end = std::min(host.end, alignUp(word + 1, std::uint64_t{1} << leafBits));
    Leaf* const leaf = leafAt(word);
    for (; leaf && word < end; word += wordBytes)
      if (const std::uint32_t number = read((*leaf)[word / wordBytes % leaf->size()]))
        if (entryOf(number - 1).row->extent().meets(host)) return true;
    word = std::max(word, end);
  }
  return false;
}

bool RowList::meets(AddressRange host) const { return !host.empty() && (findLong(host) || meetsShortRow(host)); }

}  // namespace rhizome::runtime
