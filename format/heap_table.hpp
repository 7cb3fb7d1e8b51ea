// Where the host's heap blocks start, and their sizes. The interposer writes this table and the runtime reads it.
//
// Each 8 bytes of address space have one shadow byte, which is a mark if a block starts there. A block writes only
// shadow of its own, so plain stores suffice. A small block's size is in its mark and the next shadow byte. A large
// block's is in `Region::sizes`, and the block leaves hints, which lead from its middle to its start.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "format/arena.hpp"

namespace rhizome::format {

struct HeapTable {
  using Form = BlockHeader::Form;

  static constexpr unsigned addressBits = 48;
  static constexpr unsigned regionBits = 28;
  static constexpr unsigned shadowBits = 3;
  static constexpr unsigned largeBits = 9;
  static constexpr std::uint64_t regionBytes = std::uint64_t{1} << regionBits;
  static constexpr std::uint64_t shadowedBytes = std::uint64_t{1} << shadowBits;
  static constexpr std::uint64_t largeBytes = std::uint64_t{1} << largeBits;

  // A mark is `startFlag`, perhaps `watchedFlag`, a form and a size code. No other shadow byte has `startFlag`.
  static constexpr std::uint8_t startFlag = 0x80;
  static constexpr std::uint8_t watchedFlag = 0x40;
  static constexpr unsigned formShift = 4;
  static constexpr std::uint8_t formMask = 0x30;
  /// In place of a form, for an over-aligned block. Its third shadow byte then holds its form and its alignment.
  static constexpr std::uint8_t alignedCode = formMask;
  static constexpr std::uint64_t leastNotedAlignment = 4 * shadowedBytes;
  static constexpr unsigned alignedFormShift = 5;
  static constexpr std::uint8_t codeMask = 0x0F;
  /// A lower code is the size itself. From here on it is the size's high bits, and the next byte holds the low ones.
  static constexpr std::uint8_t firstTwoByteCode = shadowedBytes + 1;
  static constexpr unsigned lowSizeBits = 7;
  static constexpr std::uint8_t largeCode = codeMask;

  /// A large block uses the coarsest level whose spacing is within its size, and puts its start in each hint that it
  /// covers. Hints are never erased, so a reader checks them against the marks.
  static constexpr unsigned hintLevels = 5;
  static constexpr unsigned bitsPerLevel = 4;
  static constexpr unsigned spacingBits(unsigned level) { return largeBits + bitsPerLevel * level; }

  /// The shadow of `regionBytes` of address space. Only the pages that are written take memory.
  struct Region {
    alignas(std::uint64_t) std::uint8_t shadow[(regionBytes >> shadowBits) + 1];
    /// Above `largeBits`, the size; below, the low bits of the start that it belongs to.
    std::uint64_t sizes[regionBytes >> largeBits];
    /// A level of `n` hints takes the indices from `n` up to `2 * n`.
    std::uint64_t hints[2 * (regionBytes >> largeBits)];

    std::uint8_t* shadowAt(std::uint64_t address) { return &shadow[address % regionBytes >> shadowBits]; }
    std::atomic_ref<std::uint8_t> mark(std::uint64_t start) { return std::atomic_ref(*shadowAt(start)); }
    std::atomic_ref<std::uint8_t> lowSize(std::uint64_t start) { return std::atomic_ref(shadowAt(start)[1]); }
    std::atomic_ref<std::uint8_t> aligned(std::uint64_t start) { return std::atomic_ref(shadowAt(start)[2]); }
    std::atomic_ref<std::uint64_t> largeSize(std::uint64_t start) {
      return std::atomic_ref(sizes[start % regionBytes >> largeBits]);
    }
    std::atomic_ref<std::uint64_t> hint(unsigned level, std::uint64_t address) {
      return std::atomic_ref(hints[(regionBytes + address % regionBytes) >> spacingBits(level)]);
    }
  };

  static constexpr std::uint64_t noBlock = ~std::uint64_t{0};

  static constexpr std::uint8_t markOf(Form form) { return startFlag | static_cast<unsigned>(form) << formShift; }

  /// Null if no block was ever noted near `address`.
  Region* regionAt(std::uint64_t address) const {
    const std::uint64_t index = address >> regionBits;
    return index < regionCount ? std::atomic_ref(regions[index]).load(std::memory_order_acquire) : nullptr;
  }

  /// 0 unless a block starts exactly at `start`.
  std::uint8_t markAt(std::uint64_t start) const {
    Region* const region = regionAt(start);
    if (!region || start % shadowedBytes != 0) return 0;
    const std::uint8_t mark = region->mark(start).load(std::memory_order_acquire);
    return mark & startFlag ? mark : 0;
  }

  /// The size of the block whose `mark` was read at `start`, or `noBlock` if another has taken its place since.
  std::uint64_t sizeAt(std::uint64_t start, std::uint8_t mark) const {
    const std::uint64_t code = mark & codeMask;
    if (code < firstTwoByteCode) return code;
    Region& region = *regionAt(start);
    if (code == largeCode) {
      const std::uint64_t entry = region.largeSize(start).load(std::memory_order_relaxed);
      return entry % largeBytes == start % largeBytes ? entry >> largeBits : noBlock;
    }
    const std::uint8_t low = region.lowSize(start).load(std::memory_order_relaxed);
    return low & startFlag ? noBlock : (code - firstTwoByteCode) << lowSizeBits | low;
  }

  Form formAt(std::uint64_t start, std::uint8_t mark) const {
    if ((mark & formMask) != alignedCode) return static_cast<Form>((mark & formMask) >> formShift);
    return static_cast<Form>(regionAt(start)->aligned(start).load(std::memory_order_relaxed) >> alignedFormShift);
  }

  /// The logarithm of the alignment that was asked for; 0 if that is less than `leastNotedAlignment`.
  std::uint8_t alignmentBitsAt(std::uint64_t start, std::uint8_t mark) const {
    if ((mark & formMask) != alignedCode) return 0;
    return regionAt(start)->aligned(start).load(std::memory_order_relaxed) % (1U << alignedFormShift);
  }

  /// Adds the alignment to the note of a block that has just been allocated.
  void setAlignment(std::uint64_t start, std::uint64_t alignment) const {
    const std::uint8_t mark = alignment >= leastNotedAlignment && alignment < regionBytes ? markAt(start) : 0;
    if (mark == 0 || start % alignment != 0) return;
    const unsigned form = static_cast<unsigned>(formAt(start, mark));
    regionAt(start)->aligned(start).store(form << alignedFormShift | std::countr_zero(alignment),
                                          std::memory_order_relaxed);
    regionAt(start)->mark(start).store(mark | alignedCode, std::memory_order_release);
  }

  /// Corrects the form of a block that an `operator new` took from `malloc`. A part of a block is left alone.
  void setForm(std::uint64_t start, std::uint64_t size, Form form) const {
    const std::uint8_t mark = markAt(start);
    if (mark == 0 || formAt(start, mark) == form || sizeAt(start, mark) != size) return;
    regionAt(start)->mark(start).store((mark & ~formMask) | markOf(form), std::memory_order_release);
    setAlignment(start, std::uint64_t{1} << alignmentBitsAt(start, mark));
  }

  static constexpr std::uint64_t regionCount = std::uint64_t{1} << (addressBits - regionBits);

  /// Set for good once the table cannot be trusted.
  std::atomic<bool> isAbandoned;
  /// Set if a block that is not noted may start where a noted one ends.
  std::atomic<bool> lacksNeighbours;
  /// The starts of the blocks that a thread allocated last, the latest first. They may have been freed since.
  using Latest = std::array<std::uint64_t, 4>;
  /// Called before the memory of a block with `watchedFlag` can be used again, by the thread that frees it.
  std::atomic<void (*)(std::uint64_t start, Latest latest)> onWatchedFree;
  mutable Region* regions[regionCount];
};

}  // namespace rhizome::format

/// The runtime's. Returns the table that it reads, which is the first that was offered. Null offers none.
extern "C" [[gnu::visibility("default")]] rhizome::format::HeapTable* rhizomeOfferHeapTable(
    rhizome::format::HeapTable* table) noexcept;
