// Finds the heap block that an address lies in. The interposer, which wraps `malloc` and `operator new`, records them.
// In a program without it, no block is known.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "format/arena.hpp"
#include "runtime/support/address.hpp"

namespace rhizome::runtime {

struct HeapBlock {
  Address start;
  std::uint64_t size;  ///< Exactly as asked for.
  /// `Object` is `operator new`, `Array` is `new[]`, and `Malloc` the C family. A block that the program's own
  /// `operator new`, or ThreadSanitizer's, made may count as `Malloc`.
  format::BlockHeader::Form form;
  std::uint8_t alignmentBits = 0;  ///< Of the alignment that was asked for, if that is 32 or more.
};

/// The live block that holds `address`, else the one that ends there. Nothing for any other address (any 64-bit value
/// may be asked), or if the program notes no sizes.
std::optional<HeapBlock> heapBlockAt(Address address) noexcept;

/// Whether `address` is known to lie in the C library's main heap, but in no live block and at the end of none.
bool isFreeHeapMemory(Address address);

/// The array that a watched block holds.
struct WatchedArray {
  std::uint64_t offset = 0;  ///< Of the elements in the block.
  std::uint64_t size = 0;    ///< 0 if no array is known.
  std::uint64_t stride = 1;
  bool isPlain = true;
  Address owner = 0;  ///< Where its container keeps the block's address, if that is known.
};

/// Becomes true when its block is freed or reallocated, even if the address is then used again.
struct BlockWatch : std::atomic<bool> {
  Address start = 0;
  std::uint64_t size = 0;
  WatchedArray array;
  /// May be read once it is true: the block to which a container seems to have moved `array` just before. That was
  /// allocated last and has the same bytes or, for objects with pointers, is a recent one that has room for them.
  std::shared_ptr<BlockWatch> successor;
  /// Likewise, after `noteEndingOwners`: its container still pointed to it and had no successor, as in a destructor.
  bool hasEndedWithOwner = false;
};

/// From now on, sets `BlockWatch::hasEndedWithOwner`. That costs a system call for each watched array that is freed.
void noteEndingOwners() noexcept;

/// The result is true at once if no known block starts at `start`. An `array` replaces the one given earlier.
std::shared_ptr<const BlockWatch> watchHeapBlock(Address start, const WatchedArray& array = {});

/// A cheaper watch, for millions of blocks: each gets only a mark, and a `MarkedBlocks` hears when it is freed. Returns
/// false if no known block starts at `start`.
bool markHeapBlock(Address start);

/// Records which of some marked blocks are freed while it lives.
class MarkedBlocks {
 public:
  /// Says whether the block at `start` is one of them, and fills in its `size` and `array`. It is called inside `free`,
  /// on any thread, and must not allocate.
  using Describe = std::function<bool(Address start, BlockWatch& watch)>;

  explicit MarkedBlocks(Describe describe);
  MarkedBlocks(const MarkedBlocks&) = delete;
  MarkedBlocks& operator=(const MarkedBlocks&) = delete;
  ~MarkedBlocks();

  [[nodiscard]] bool isAnyFreed() const;
  /// The watch that the block would have had; null unless it has been freed, even if its address is in use again.
  [[nodiscard]] std::shared_ptr<const BlockWatch> endedWatchOf(Address start) const;

  struct Record;

 private:
  std::unique_ptr<Record> record_;
};

/// Keeps the block that this thread allocated last, which is the runtime's own, from being taken for a successor.
void forgetLatestBlock() noexcept;

/// Copies memory that may no longer be in use, or even mapped. Returns false if it cannot be read.
bool peek(Address address, std::span<std::byte> bytes) noexcept;
/// Likewise for a pointer; 0 if it cannot be read.
Address peekAddress(Address address) noexcept;

/// Grows whenever a watched block is freed, so that a caller need not poll each one.
std::uint64_t watchedFrees() noexcept;

/// For a block that the runtime has just allocated, since the interposer may have seen only the `malloc` beneath.
void noteHeapBlockForm(const HeapBlock& block) noexcept;

}  // namespace rhizome::runtime
