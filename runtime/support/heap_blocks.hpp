// Finds the heap block that an address lies in. The interposer, which wraps `malloc` and `operator new`, records them.
// In a program without it, no block is known.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "format/arena.hpp"
#include "runtime/support/address.hpp"

namespace rhizome::runtime {

struct HeapBlock {
  Address start;
  std::uint64_t size;  ///< Exactly as asked for.
  /// `Object` is `operator new`, `Array` is `new[]`, and `Malloc` the C family. A block that the program's own
  /// `operator new`, or ThreadSanitizer's, made may count as `Malloc`.
  format::BlockHeader::Form form;
};

/// The live block that holds `address`, else the one that ends there. Nothing for any other address (any 64-bit value
/// may be asked), or if the program notes no sizes.
std::optional<HeapBlock> heapBlockAt(Address address) noexcept;

/// Becomes true when the block that starts at `start` is freed or reallocated, even if its address is then used again.
/// It is true at once if no known block starts there.
std::shared_ptr<const std::atomic<bool>> watchHeapBlock(Address start);

/// Grows whenever a watched block is freed, so that a caller need not poll each one.
std::uint64_t watchedFrees() noexcept;

/// For a block that the runtime has just allocated, since the interposer may have seen only the `malloc` beneath.
void noteHeapBlockForm(const HeapBlock& block) noexcept;

}  // namespace rhizome::runtime
