#include "runtime/support/heap_blocks.hpp"

#include <pthread.h>
#include <ext/malloc_allocator.h>

#include <bit>
#include <mutex>
#include <unordered_map>

#include "format/heap_table.hpp"

namespace rhizome::runtime {
namespace {

using format::HeapTable;

constinit std::atomic<HeapTable*> offeredHeapTable;
constinit std::atomic<std::uint64_t> watchedFreeCount;

HeapTable* trustedHeapTable() {
  HeapTable* const table = offeredHeapTable.load(std::memory_order_acquire);
  return table && !table->isAbandoned.load(std::memory_order_relaxed) ? table : nullptr;
}

/// The block at `start`, if it holds `address`. An empty block counts as holding its start.
std::optional<HeapBlock> blockIfHolding(const HeapTable& table, Address start, Address address) {
  const std::uint8_t mark = start <= address ? table.markAt(start) : 0;
  if (mark == 0) return std::nullopt;
  const std::uint64_t size = table.sizeAt(start, mark);
  if (size == HeapTable::noBlock || (address - start >= size && address != start)) return std::nullopt;
  return HeapBlock{start, size, HeapTable::formOf(mark)};
}

/// The last start at or before `address`, if a small block could reach from there. It reads eight marks at a time.
std::optional<Address> nearbyBlockStart(const HeapTable& table, Address address) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t startFlags = 0x0101010101010101U * HeapTable::startFlag;
  constexpr std::uint64_t span = sizeof(std::uint64_t) * HeapTable::shadowedBytes;
  std::uint64_t wanted = startFlags >> (56 - 8 * (address % span / HeapTable::shadowedBytes));
  Address first = address - address % span;
  for (std::uint64_t step = 0; step <= HeapTable::largeBytes / span; ++step, first -= span, wanted = startFlags) {
    HeapTable::Region* const region = table.regionAt(first);
    if (!region) continue;
    const std::atomic_ref marks(*reinterpret_cast<std::uint64_t*>(region->shadowAt(first)));
    if (const std::uint64_t starts = marks.load(std::memory_order_relaxed) & wanted)
      return first + (std::bit_width(starts) / 8 - 1) * HeapTable::shadowedBytes;
  }
  return std::nullopt;
}

/// Hints, at regular spacings, hold the start of a large block. It covers the hint before `address` or the one after.
template <unsigned firstLevel, unsigned endLevel>
std::optional<HeapBlock> hintedBlock(const HeapTable& table, Address address) {
  for (unsigned level = firstLevel; level < endLevel; ++level) {
    for (const Address near : {address, address + (Address{1} << HeapTable::spacingBits(level))}) {
      HeapTable::Region* const region = table.regionAt(near);
      const Address start = region ? region->hint(level, near).load(std::memory_order_relaxed) : 0;
      if (start == 0) continue;
      if (const std::optional<HeapBlock> block = blockIfHolding(table, start, address)) return block;
    }
  }
  return std::nullopt;
}

std::optional<HeapBlock> blockHolding(const HeapTable& table, Address address) {
  // The largest blocks come first, since reading the untouched shadow in the middle of one costs a page fault.
  constexpr unsigned topLevel = HeapTable::hintLevels - 1;
  if (const std::optional<HeapBlock> block = hintedBlock<topLevel, topLevel + 1>(table, address)) return block;
  if (const std::optional<Address> start = nearbyBlockStart(table, address))
    return blockIfHolding(table, *start, address);
  return hintedBlock<0, topLevel>(table, address);
}

/// The flags of the watched blocks. `free` calls in here, perhaps while the program's own `operator delete` holds a
/// lock, so the memory comes from `malloc`.
class BlockWatches {
 public:
  using Flag = std::shared_ptr<std::atomic<bool>>;

  /// Never destroyed, since blocks are freed until the process ends.
  static BlockWatches& instance() {
    static auto* const watches = new BlockWatches;
    return *watches;
  }

  Flag add(HeapTable& table, Address start) {
    table.onWatchedFree = [](Address freed) { instance().raise(freed); };
    const std::scoped_lock lock(mutex_);
    if (const auto found = flags_.find(start); found != flags_.end()) return found->second;
    Flag flag = std::allocate_shared<std::atomic<bool>>(__gnu_cxx::malloc_allocator<std::atomic<bool>>(), false);
    flags_.emplace(start, flag);
    if (!markAsWatched(table, start)) {
      flags_.erase(start);
      *flag = true;
    }
    return flag;
  }

 private:
  BlockWatches() {
    // The child of a fork may free a watched block.
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  static bool markAsWatched(const HeapTable& table, Address start) {
    std::uint8_t mark = table.markAt(start);
    return mark != 0 && table.regionAt(start)->mark(start).compare_exchange_strong(mark, mark | HeapTable::watchedFlag);
  }

  void raise(Address start) {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = flags_.extract(start)) {
      *entry.mapped() = true;
      ++watchedFreeCount;
    }
  }

  std::mutex mutex_;
  std::unordered_map<Address, Flag, std::hash<Address>, std::equal_to<>,
                     __gnu_cxx::malloc_allocator<std::pair<const Address, Flag>>>
      flags_;
};

}  // namespace

std::optional<HeapBlock> heapBlockAt(Address address) noexcept {
  const HeapTable* const table = trustedHeapTable();
  if (!table) return std::nullopt;
  if (const std::optional<HeapBlock> block = blockHolding(*table, address)) return block;
  if (table->lacksNeighbours.load(std::memory_order_relaxed)) return std::nullopt;
  const std::optional<HeapBlock> before = blockHolding(*table, address - 1);
  return before && before->start + before->size == address ? before : std::nullopt;
}

std::shared_ptr<const std::atomic<bool>> watchHeapBlock(Address start) {
  // An abandoned table still sees the frees of the blocks that it has.
  HeapTable* const table = offeredHeapTable.load(std::memory_order_acquire);
  if (!table || table->markAt(start) == 0) return std::make_shared<std::atomic<bool>>(true);
  return BlockWatches::instance().add(*table, start);
}

std::uint64_t watchedFrees() noexcept { return watchedFreeCount; }

void noteHeapBlockForm(const HeapBlock& block) noexcept {
  if (const HeapTable* const table = trustedHeapTable()) table->setForm(block.start, block.size, block.form);
}

}  // namespace rhizome::runtime

rhizome::format::HeapTable* rhizomeOfferHeapTable(rhizome::format::HeapTable* table) noexcept {
  rhizome::format::HeapTable* first = nullptr;
  return rhizome::runtime::offeredHeapTable.compare_exchange_strong(first, table) ? table : first;
}
