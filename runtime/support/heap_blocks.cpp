#include "runtime/support/heap_blocks.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <fstream>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "format/heap_table.hpp"

namespace rhizome::runtime {
namespace {

using format::HeapTable;

constinit std::atomic<HeapTable*> offeredHeapTable;
constinit std::atomic<std::uint64_t> watchedFreeCount;
constinit std::atomic<bool> notesEndingOwners;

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
  return HeapBlock{start, size, table.formAt(start, mark), table.alignmentBitsAt(start, mark)};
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

/// Whether `to` has the bytes of `from`, perhaps with a gap for inserted elements, or as many as it has room for.
bool holdsCopyOf(AddressRange from, AddressRange to, std::uint64_t stride) {
  const std::byte* const old = hostBytes(from.start);
  const std::uint64_t common = std::min(from.size(), to.size());
  if (std::memcmp(old, hostBytes(to.start), common) == 0) return true;
  const std::uint64_t same = (std::mismatch(old, old + common, hostBytes(to.start)).first - old) / stride * stride;
  return memmem(hostBytes(to.start + same), to.size() - same, old + same, from.size() - same) != nullptr;
}

/// A container that reallocates frees its old block last, while it still points to it. One that ends allocates nothing.
std::optional<HeapBlock> successorOf(const BlockWatch& freed, const HeapTable::Latest& latest) {
  const WatchedArray& array = freed.array;
  const HeapTable* const table = trustedHeapTable();
  std::optional<HeapBlock> found;
  if (!table || array.size == 0) return found;
  for (const Address start : std::span(latest).first(array.isPlain ? 1 : latest.size())) {
    const std::optional<HeapBlock> block = blockIfHolding(*table, start, start);
    if (block && block->size != freed.size && block->size > array.offset && block->size % array.stride == 0 &&
        (!found || block->size > found->size))
      found = block;
  }
  if (!found) return found;
  const bool isCopy =
      !array.isPlain || holdsCopyOf(AddressRange::of(freed.start + array.offset, array.size),
                                    {found->start + array.offset, found->start + found->size}, array.stride);
  if (!isCopy) return std::nullopt;
  const bool isAssigned = found->size > freed.size && array.owner != 0 && peekAddress(array.owner) == found->start;
  return isAssigned ? std::nullopt : found;
}

/// The blocks that a thread allocated last.
struct Recent {
  HeapTable::Latest all;
  HeapTable::Latest unwatched;

  /// A block that is watched already is not a new one.
  [[nodiscard]] std::optional<HeapBlock> newSuccessorOf(const BlockWatch& freed) const {
    const std::optional<HeapBlock> next = successorOf(freed, all);
    return next && std::ranges::count(unwatched, next->start) != 0 ? next : std::nullopt;
  }
};

}  // namespace

/// Memory from `malloc` that the table does not list. It can never be watched, so freeing it takes no lock.
template <class T>
struct UnnotedAllocator {
  using value_type = T;

  UnnotedAllocator() = default;
  template <class Other>
  explicit(false) UnnotedAllocator(const UnnotedAllocator<Other>& /*other*/) {}
  bool operator==(const UnnotedAllocator&) const = default;

  T* allocate(std::size_t count) {
    void* const block = std::malloc(count * sizeof(T));  // NOLINT(bugprone-sizeof-expression): `T` may be a pointer.
    if (!block) throw std::bad_alloc();
    const Address start = reinterpret_cast<Address>(block);
    if (const HeapTable* const table = offeredHeapTable.load(); table->markAt(start) != 0)
      table->regionAt(start)->mark(start).store(0);
    return static_cast<T*>(block);
  }
  void deallocate(T* block, std::size_t /*count*/) { std::free(block); }
};

using WatchMap = std::unordered_map<Address, std::shared_ptr<BlockWatch>, std::hash<Address>, std::equal_to<>,
                                    UnnotedAllocator<std::pair<const Address, std::shared_ptr<BlockWatch>>>>;

struct MarkedBlocks::Record {
  Describe describe;
  WatchMap freed;  ///< Only a block with a successor has a watch.
  std::atomic<bool> isAnyFreed = false;
  std::atomic<bool> isIncomplete = false;  ///< Memory ran out, so every block counts as freed.
};

namespace {

/// The flags of the watched blocks. `free` calls in here, perhaps while the program's own `operator delete` holds a
/// lock, so the memory comes from `malloc`.
class BlockWatches {
 public:
  using Flag = std::shared_ptr<BlockWatch>;

  /// Never destroyed, since blocks are freed until the process ends.
  static BlockWatches& instance() {
    static auto* const watches = new BlockWatches;
    return *watches;
  }

  Flag add(HeapTable& table, Address start, const WatchedArray& array) {
    listenTo(table);
    const std::scoped_lock lock(mutex_);
    Flag flag = flagOf(table, start);
    if (array.size != 0) flag->array = array;
    return flag;
  }

  void add(MarkedBlocks::Record& record) {
    const std::scoped_lock lock(mutex_);
    records_.push_back(&record);
  }

  void remove(MarkedBlocks::Record& record) {
    const std::scoped_lock lock(mutex_);
    std::erase(records_, &record);
  }

  /// Nothing unless the block has been freed.
  std::optional<Flag> find(const MarkedBlocks::Record& record, Address start) {
    const std::scoped_lock lock(mutex_);
    const auto found = record.freed.find(start);
    return found == record.freed.end() ? std::nullopt : std::optional(found->second);
  }

  static bool markAsWatched(const HeapTable& table, Address start) {
    std::uint8_t mark = table.markAt(start);
    if (mark == 0 || (mark & HeapTable::watchedFlag) != 0) return mark != 0;
    return table.regionAt(start)->mark(start).compare_exchange_strong(mark, mark | HeapTable::watchedFlag) ||
           (mark & HeapTable::watchedFlag) != 0;
  }

  static void listenTo(HeapTable& table) {
    if (table.onWatchedFree) return;
    instance();
    table.onWatchedFree = [](Address freed, HeapTable::Latest latest) { instance().raise(freed, latest); };
  }

 private:
  BlockWatches() {
    // The child of a fork may free a watched block.
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  Flag flagOf(const HeapTable& table, Address start) {
    if (const auto found = flags_.find(start); found != flags_.end()) return found->second;
    Flag flag = std::allocate_shared<BlockWatch>(UnnotedAllocator<BlockWatch>());
    flag->start = start;
    flags_.emplace(start, flag);
    if (markAsWatched(table, start)) {
      flag->size = table.sizeAt(start, table.markAt(start));
    } else {
      flags_.erase(start);
      flag->store(true);
    }
    return flag;
  }

  void raise(Address start, const HeapTable::Latest& latest) noexcept {
    const std::scoped_lock lock(mutex_);
    const auto entry = flags_.extract(start);
    // Taken first, since each listener that follows the successor watches it.
    Recent recent{latest, latest};
    std::ranges::replace_if(recent.unwatched, [&](Address block) { return flags_.contains(block); }, 0);
    for (MarkedBlocks::Record* record : records_) noteFree(*record, start, recent);
    if (!entry || entry.mapped().use_count() == 1) return;
    BlockWatch& freed = *entry.mapped();
    if (const std::optional<HeapBlock> next = recent.newSuccessorOf(freed)) follow(freed, *next);
    freed.hasEndedWithOwner = notesEndingOwners && !freed.successor && freed.array.owner != 0 &&
                              peekAddress(freed.array.owner) == start + freed.array.offset;
    freed.store(true);
    ++watchedFreeCount;
  }

  void noteFree(MarkedBlocks::Record& record, Address start, const Recent& recent) noexcept try {
    BlockWatch freed;
    freed.start = start;
    if (record.freed.contains(start) || !record.describe(start, freed)) return;
    record.isAnyFreed = true;
    Flag& kept = record.freed[start];
    const std::optional<HeapBlock> next = recent.newSuccessorOf(freed);
    if (!next) return;
    kept = std::allocate_shared<BlockWatch>(UnnotedAllocator<BlockWatch>());
    kept->start = start;
    record.describe(start, *kept);
    kept->store(true);
    follow(*kept, *next);
  } catch (const std::bad_alloc&) {
    record.isIncomplete = true;
  }

  /// The container may move again before anyone asks.
  void follow(BlockWatch& freed, const HeapBlock& next) noexcept try {
    freed.successor = flagOf(*offeredHeapTable.load(), next.start);
    freed.successor->array = freed.array;
    freed.successor->array.size = std::min(freed.array.size, next.size - freed.array.offset);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): `free` cannot fail.
  }

  std::mutex mutex_;
  WatchMap flags_;
  std::vector<MarkedBlocks::Record*, UnnotedAllocator<MarkedBlocks::Record*>> records_;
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

bool isFreeHeapMemory(Address address) {
  static const Address heapStart = [] {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
      if (line.ends_with("[heap]")) return Address{std::stoull(line, nullptr, 16)};
    return ~Address{0};
  }();
  const HeapTable* const table = trustedHeapTable();
  return table && !table->lacksNeighbours.load(std::memory_order_relaxed) && address >= heapStart &&
         address < addressOf(sbrk(0)) && !heapBlockAt(address);
}

std::shared_ptr<const BlockWatch> watchHeapBlock(Address start, const WatchedArray& array) {
  // An abandoned table still sees the frees of the blocks that it has.
  HeapTable* const table = offeredHeapTable.load(std::memory_order_acquire);
  if (table && table->markAt(start) != 0) return BlockWatches::instance().add(*table, start, array);
  const auto unknown = std::make_shared<BlockWatch>();
  unknown->store(true);
  return unknown;
}

bool markHeapBlock(Address start) {
  HeapTable* const table = trustedHeapTable();
  if (!table) return false;
  BlockWatches::listenTo(*table);
  return BlockWatches::markAsWatched(*table, start);
}

MarkedBlocks::MarkedBlocks(Describe describe) : record_(std::make_unique<Record>()) {
  record_->describe = std::move(describe);
  BlockWatches::instance().add(*record_);
}

MarkedBlocks::~MarkedBlocks() { BlockWatches::instance().remove(*record_); }

bool MarkedBlocks::isAnyFreed() const { return record_->isAnyFreed; }

std::shared_ptr<const BlockWatch> MarkedBlocks::endedWatchOf(Address start) const {
  const std::optional<BlockWatches::Flag> found = BlockWatches::instance().find(*record_, start);
  if (found ? *found != nullptr : !record_->isIncomplete) return found.value_or(nullptr);
  const auto ended = std::make_shared<BlockWatch>();
  ended->start = start;
  record_->describe(start, *ended);
  ended->store(true);
  return ended;
}

void forgetLatestBlock() noexcept {
  void* volatile const block = std::malloc(1);  // Volatile, so that the compiler makes both calls.
  std::free(block);
}

/// The operating system makes the read, so a bad address is an error and no signal.
bool peek(Address address, std::span<std::byte> bytes) noexcept {
  const int callersError = errno;
  const iovec to{bytes.data(), bytes.size()};
  const iovec from{hostBytes(address), bytes.size()};
  const long count = syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0);
  const bool isForbidden = count < 0 && errno != EFAULT;
  errno = callersError;
  if (isForbidden) std::memcpy(bytes.data(), hostBytes(address), bytes.size());
  return isForbidden || std::cmp_equal(count, bytes.size());
}

Address peekAddress(Address address) noexcept {
  Address value = 0;
  return peek(address, std::as_writable_bytes(std::span(&value, 1))) ? value : 0;
}

void noteEndingOwners() noexcept { notesEndingOwners = true; }

std::uint64_t watchedFrees() noexcept { return watchedFreeCount; }

void noteHeapBlockForm(const HeapBlock& block) noexcept {
  if (const HeapTable* const table = trustedHeapTable()) table->setForm(block.start, block.size, block.form);
}

}  // namespace rhizome::runtime

rhizome::format::HeapTable* rhizomeOfferHeapTable(rhizome::format::HeapTable* table) noexcept {
  rhizome::format::HeapTable* first = nullptr;
  return rhizome::runtime::offeredHeapTable.compare_exchange_strong(first, table) ? table : first;
}
