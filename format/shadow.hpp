// The shadow memory of a sanitized launch, which follows all else in the buffer:
//
//   layout | block table | block map | clocks | access cells
//
// The map says which block each granule of the buffer belongs to, which finds overruns and uses of dead memory. The
// cells remember recent accesses of each word that several work-items may write, which finds races.
#pragma once

#include <array>
#include <cstdint>

#include "format/arena.hpp"

namespace rhizome::format {

/// A block that is there when the launch starts: an object of the host's, a variable, or a part of the scratch memory.
struct alignas(32) ShadowBlock {
  std::uint64_t start;
  std::uint64_t size;
  std::uint64_t cells;    ///< The address of the `WordCells` of its first word; 0 if it is not checked for races.
  std::uint64_t isOwned;  ///< By a container or a smart pointer, so it is a whole allocation.
};

/// What one granule belongs to. A block also has the granule in which it ends, so that a pointer to its end finds it.
struct MapEntry {
  enum class Kind : std::uint8_t {
    None,
    // The value is an index into the block table.
    ReadOnly,
    Writable,
    // The value is the number of granules since the block's start, and a `BlockHeader` precedes that.
    SharedBlock,
    ItemBlock,
    Local,
    // The value is the position at which it was freed, or declared.
    Freed,
    EndedLocal,
  };

  static constexpr unsigned kindBits = 3;
  static constexpr std::uint32_t largestValue = ~std::uint32_t{0} >> kindBits;

  static constexpr MapEntry of(Kind kind, std::uint32_t value) {
    return {value << kindBits | static_cast<std::uint32_t>(kind)};
  }
  [[nodiscard]] constexpr Kind kind() const { return static_cast<Kind>(bits % (1U << kindBits)); }
  [[nodiscard]] constexpr std::uint32_t value() const { return bits >> kindBits; }

  std::uint32_t bits;
};

/// Races are checked word by word. Each cell describes one access ("stdlib-cl/sanitizer/cell.hpp"), or is 0.
inline constexpr std::uint64_t shadowWordBytes = 4;
using WordCells = std::array<std::uint64_t, 4>;
inline constexpr std::uint64_t cellBytesPerByte = sizeof(WordCells) / shadowWordBytes;

/// The bits of a cell that the launch divides among the position, the work-item, the time and a hash of the value.
inline constexpr unsigned freeCellBits = 58;

/// What a work-group has published. Times are those of "stdlib-cl/sanitizer/clocks.cpp".
struct GroupClocks {
  std::uint32_t released;
  /// For barriers in turn: the latest time, and the latest acquired time, of the items that have arrived.
  std::array<std::uint32_t, 2> arrived;
  std::array<std::uint32_t, 2> acquired;
};

/// How the translator describes an access to the device library.
enum AccessFlag : std::uint32_t {
  writeAccess = 1,
  atomicAccess = 2,
  copyAccess = 4,    ///< A write whose value is given by its address.
  updateAccess = 8,  ///< A write that stands for a read before it too, so that no value excuses it.
};
/// The bits from here on hold the alignment that the access needs, less one.
inline constexpr unsigned accessAlignmentShift = 4;

/// The kernel's argument `arg.shadow` points to it.
struct ShadowLayout {
  std::uint64_t blocks;
  std::uint64_t map;
  std::uint64_t mappedBytes;  ///< Of the buffer, from its start.
  std::uint64_t arenaCells;   ///< Where the cells of address 0 would be, if all the buffer were arena.
  // Three tables, each of `clockCount` entries, a power of two. Keys that share an entry can only hide a race.
  std::uint64_t atomicClocks;  ///< For each word, the latest time at which it was released.
  std::uint64_t itemClocks;    ///< For each work-item, likewise.
  std::uint64_t groupClocks;
  std::uint64_t clockCount;
  // The widths of a cell's fields. A work-item's number is its group's, and then `localBits` for its place in that.
  std::uint64_t positionBits;
  std::uint64_t itemBits;
  std::uint64_t localBits;
  std::uint64_t timeBits;
  /// The number of the first group. Each step of a launch numbers its groups after those of the step before.
  std::uint64_t firstGroup;
  // These turn a work-item's number into its id.
  std::array<std::uint64_t, 3> globalSize, groupSize, groupCount;
};

}  // namespace rhizome::format
