// Item memory holds the blocks from `new`, and the locals, that provably stay with one work-item. Every item knows its
// own by the same addresses, which lie far beyond any buffer:
//
//   unused | free lists | locals | item heap
//
// It is an OpenCL private array. If that is too small it lies in the buffer, where on a GPU the words of neighbouring
// items alternate, so that their accesses coalesce. On a CPU each heap lies there in one piece, under its real address.
#pragma once

#include <cstdint>

#include "format/arena.hpp"

namespace rhizome::format {

/// Below the addresses of "translator/transforms/memory/private_locals.hpp", whose accesses are rewritten first.
inline constexpr std::uint64_t itemMemoryAddress = std::uint64_t{1} << 61;
/// So that offsets fit in 32 bits.
inline constexpr std::uint64_t mostItemBytes = std::uint64_t{1} << 30;

/// Freeing a local reads the bytes before it as a header, so nothing starts earlier.
inline constexpr std::uint32_t firstItemOffset = sizeof(BlockHeader);
/// The offset of the first free block of each size class. They are there only if the kernel has an item heap.
inline constexpr std::uint32_t itemListsBytes = sizeClassCount * sizeof(std::uint32_t);

/// The unit of interleaving. No access is wider, or crosses from one into the next.
inline constexpr std::uint32_t itemWordBytes = 8;

/// Which blocks an allocation or a release deals with. The translator settles it for each call.
enum class BlockScope : std::uint8_t {
  Shared,  ///< The arena's and the host's, which anyone may see.
  Item,
  Either,  ///< Only for a release.
};

}  // namespace rhizome::format
