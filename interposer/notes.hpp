// Writes the heap table. This runs inside `malloc`, so it takes no lock and allocates nothing from the heap.
#pragma once

#include <algorithm>
#include <cstddef>

#include "format/heap_table.hpp"

#pragma GCC visibility push(hidden)
namespace rhizome::interposer {

using format::HeapTable;
using Form = HeapTable::Form;

/// This module's table. The runtime reads it only if `startup.cpp` finds that it sees every free.
extern constinit HeapTable table;
/// The table that the runtime reads, which may be another module's. Null if there is none.
extern constinit HeapTable* tableInUse;

/// Added to each request, so that the end of one block is never the start of another. glibc needs none: it keeps a
/// header between its blocks.
extern constinit std::size_t padding;

/// A ring of this thread's last blocks. They tell a container that moves to a new block from one that ends.
struct LatestBlocks {
  HeapTable::Latest starts;
  std::size_t count;

  void add(std::uint64_t start) { starts[count++ % starts.size()] = start; }
};
// Any other model may allocate on first use.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local LatestBlocks latestBlocks;

inline std::size_t padded(std::size_t size) { return std::max(size + padding, size); }

inline std::uint64_t addressOf(const void* block) { return reinterpret_cast<std::uint64_t>(block); }

/// Like `note`, for any block. It maps the shadow if that is missing.
void* noteSlowly(void* block, std::size_t size, Form form) noexcept;

inline void markSmall(HeapTable::Region& region, std::uint64_t start, std::size_t size, Form form) {
  std::uint8_t code = size;
  if (size >= HeapTable::firstTwoByteCode) [[likely]] {
    region.lowSize(start).store(size % (1U << HeapTable::lowSizeBits), std::memory_order_relaxed);
    code = HeapTable::firstTwoByteCode + (size >> HeapTable::lowSizeBits);
  }
  region.mark(start).store(HeapTable::markOf(form) + code, std::memory_order_release);
}

/// Returns `block`, which may be null.
[[gnu::always_inline]] inline void* note(void* block, std::size_t size, Form form) noexcept {
  // One test for an address that is too high or is misaligned.
  constexpr std::uint64_t usualBits = (std::uint64_t{1} << HeapTable::addressBits) - HeapTable::shadowedBytes;
  const std::uint64_t start = addressOf(block);
  if (!block || (start & ~usualBits) != 0 || size >= HeapTable::largeBytes) [[unlikely]]
    return noteSlowly(block, size, form);
  __builtin_assume(start >> HeapTable::addressBits == 0);
  HeapTable::Region* const region = table.regionAt(start);
  if (!region) [[unlikely]]
    return noteSlowly(block, size, form);
  markSmall(*region, start, size, form);
  latestBlocks.add(start);
  return block;
}

/// Adds the alignment that was asked for to the note of `block`, and returns that.
inline void* withAlignment(void* block, std::size_t alignment) noexcept {
  (tableInUse ? *tableInUse : table).setAlignment(addressOf(block), alignment);
  return block;
}

/// Erases the note of `block`, if it has one. Returns false, having done nothing, if the block is watched.
[[gnu::always_inline]] inline bool forgetUnlessWatched(const void* block) noexcept {
  HeapTable::Region* const region = table.regionAt(addressOf(block));
  if (!region || !block) [[unlikely]]
    return true;
  const std::atomic_ref mark = region->mark(addressOf(block));
  if (mark.load(std::memory_order_relaxed) >= (HeapTable::startFlag | HeapTable::watchedFlag)) [[unlikely]]
    return false;
  mark.store(0, std::memory_order_relaxed);
  return true;
}

/// Must come before the allocator has the block back, since another thread may be given it at once.
void forget(const void* block) noexcept;

/// Notes the outcome of `resize`, which acts as `realloc` does. The old note must go first, and returns on failure.
template <class Resize>
void* noteResized(void* block, std::size_t size, Resize resize) {
  const std::uint8_t mark = table.markAt(addressOf(block));
  const std::uint64_t oldSize = mark != 0 ? table.sizeAt(addressOf(block), mark) : 0;
  const Form oldForm = table.formAt(addressOf(block), mark);
  forget(block);
  void* const moved = resize();
  if (!moved && size != 0 && mark != 0) note(block, oldSize, oldForm);
  return note(moved, size, Form::Malloc);
}

}  // namespace rhizome::interposer
#pragma GCC visibility pop
