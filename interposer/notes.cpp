// The slow paths of writing the heap table: mapping shadow memory, and recording large or watched blocks.
#include "interposer/notes.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

namespace rhizome::interposer {
namespace {

using Region = HeapTable::Region;

/// By system call, because sanitizers and MPI libraries intercept `mmap`, and may allocate there.
[[gnu::noinline]] Region* mapRegion(std::uint64_t address) {
  if (table.isAbandoned || address >> HeapTable::addressBits != 0) return nullptr;
  const int callersError = errno;
  const long mapped = syscall(SYS_mmap, 0L, sizeof(Region), long{PROT_READ | PROT_WRITE},
                              long{MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE}, -1L, 0L);
  Region* region = nullptr;
  if (mapped != -1) {
    // The shadow is sparse, so huge pages would waste memory.
    syscall(SYS_madvise, mapped, sizeof(Region), long{MADV_NOHUGEPAGE});
    const std::atomic_ref entry(table.regions[address >> HeapTable::regionBits]);
    if (entry.compare_exchange_strong(region, reinterpret_cast<Region*>(mapped)))
      region = reinterpret_cast<Region*>(mapped);
    else
      syscall(SYS_munmap, mapped, sizeof(Region));
  }
  errno = callersError;
  return region;
}

Region* regionFor(std::uint64_t address) {
  Region* const region = table.regionAt(address);
  return region ? region : mapRegion(address);
}

bool leaveHints(std::uint64_t start, std::size_t size) {
  const unsigned level = std::min<unsigned>((std::bit_width(size) - 1 - HeapTable::largeBits) / HeapTable::bitsPerLevel,
                                            HeapTable::hintLevels - 1);
  const std::uint64_t spacing = std::uint64_t{1} << HeapTable::spacingBits(level);
  for (std::uint64_t address = (start + spacing - 1) & -spacing; address < start + size; address += spacing) {
    Region* const region = regionFor(address);
    if (!region) return false;
    region->hint(level, address).store(start, std::memory_order_relaxed);
  }
  return true;
}

bool tryToNote(std::uint64_t start, std::size_t size, Form form) {
  Region* const region = regionFor(start);
  if (!region || start % HeapTable::shadowedBytes != 0) return false;
  if (size < HeapTable::largeBytes) {
    markSmall(*region, start, size, form);
    return true;
  }
  region->largeSize(start).store(size << HeapTable::largeBits | start % HeapTable::largeBytes,
                                 std::memory_order_relaxed);
  region->mark(start).store(HeapTable::markOf(form) | HeapTable::largeCode, std::memory_order_release);
  return leaveHints(start, size);
}

}  // namespace

constinit HeapTable table{};
constinit HeapTable* tableInUse = nullptr;
constinit std::size_t padding = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local LatestBlocks latestBlocks{};

void* noteSlowly(void* block, std::size_t size, Form form) noexcept {
  // If a block is missing from the table, its start could be mistaken for the end of its neighbour.
  if (block && !tryToNote(addressOf(block), size, form) && !table.isAbandoned) table.isAbandoned = true;
  latestBlocks.add(addressOf(block));
  return block;
}

void forget(const void* block) noexcept {
  if (forgetUnlessWatched(block)) return;
  const std::uint64_t start = addressOf(block);
  table.regionAt(start)->mark(start).store(0, std::memory_order_relaxed);
  HeapTable::Latest latest;
  for (std::size_t age = 0; age < latest.size(); ++age)
    latest[age] = latestBlocks.starts[(latestBlocks.count - 1 - age) % latest.size()];
  table.onWatchedFree.load()(start, latest);
}

}  // namespace rhizome::interposer
