// Where `new` finds memory on a device. The arena lies after the object graph:
//
//   ArenaHeader | free lists | stripes | common region
//
// Small blocks come from the stripes, so that items do not all count on one word; the rest, and whatever a full
// stripe cannot give, from the common region. The used part of each is an unbroken row of blocks.
#pragma once

#include <algorithm>
#include <cstdint>

namespace rhizome::format {

/// Precedes every block of a kernel that allocates or frees, those that the host made included.
struct BlockHeader {
  enum class Form : std::uint8_t { Object, Array, Malloc };  ///< `new`, `new[]` or `malloc`.
  /// Unlikely values, so that freeing what is no block is noticed.
  enum class State : std::uint16_t {
    Live = 0xB10C,      ///< The device made it.
    FromHost = 0xB0A7,  ///< The host has a copy. Freeing it leaves its room unused until the host has done the same.
    Freed = 0xDEAD,
  };

  std::uint64_t size;         ///< As asked for.
  std::uint32_t granules;     ///< In the arena: the room up to the next header.
  std::uint8_t alignmentLog;  ///< 0 unless the block is over-aligned.
  Form form;
  State state;
};

/// Blocks are aligned to this, and their room is counted in it.
inline constexpr std::uint64_t granule = 16;
static_assert(sizeof(BlockHeader) == granule);

inline constexpr std::uint32_t stripeCount = 64;
inline constexpr std::uint32_t commonRegion = stripeCount;
inline constexpr std::uint32_t sizeClassCount = 64;
/// After this size class, each has half the lists of the one before, or each list would keep a large block unused.
inline constexpr std::uint32_t lastFullClass = 11;

/// The header and the free lists are written at the start of a launch: the first four members as `planArena` gives
/// them, the rest as zeros.
struct ArenaHeader {
  struct alignas(64) Region {
    std::uint64_t claimed;     ///< Runs past the region's size once that is full.
    std::uint64_t overflowAt;  ///< In a full region: the start of the first claim that did not fit.
  };

  std::uint64_t stripeBytes;
  std::uint64_t commonBytes;
  std::uint64_t listCount;  ///< Free lists for each small size class; a power of two.
  std::uint64_t liveCap;    ///< `Options::allocationBytes`; 0 spares the device from counting.
  std::uint64_t liveBytes;
  Region regions[stripeCount + 1];

  /// The lists of all classes are in one row. These give a class's part of it.
  constexpr std::uint64_t listsOf(std::uint32_t sizeClass) const {
    return sizeClass <= lastFullClass ? listCount : ((listCount - 1) >> (sizeClass - lastFullClass)) + 1;
  }
  constexpr std::uint64_t firstListOf(std::uint32_t sizeClass) const {
    if (sizeClass <= lastFullClass) return sizeClass * listCount;
    return (lastFullClass + 2) * listCount - 2 * listsOf(sizeClass) + sizeClass;
  }
  /// From the arena's address, which is a multiple of 64.
  constexpr std::uint64_t regionOffset(std::uint32_t region) const {
    return sizeof(ArenaHeader) + ((lastFullClass + 2) * listCount + sizeClassCount + 1) / 2 * granule +
           region * stripeBytes;
  }
  constexpr std::uint64_t regionBytes(std::uint32_t region) const {
    return region == commonRegion ? commonBytes : stripeBytes;
  }
  constexpr std::uint64_t usedBytes(std::uint32_t region) const {
    return regions[region].claimed <= regionBytes(region) ? regions[region].claimed : regions[region].overflowAt;
  }
  constexpr std::uint64_t totalBytes() const { return regionOffset(commonRegion) + commonBytes; }
};

/// An arena with room for about `bytes` of blocks, for a launch of `items`.
constexpr ArenaHeader planArena(std::uint64_t bytes, std::uint64_t items, std::uint64_t liveCap) {
  // A GPU has some 2^18 items in flight, and the time that they lose on one list is quadratic in their number.
  const std::uint64_t mostLists = std::clamp<std::uint64_t>(bytes / 4096, 1, 1 << 16);
  ArenaHeader header{};
  header.stripeBytes = items < stripeCount ? 0 : bytes / 4 / stripeCount / granule * granule;
  header.commonBytes = (bytes - stripeCount * header.stripeBytes) / granule * granule;
  header.listCount = 1;
  while (header.listCount < mostLists && 4 * header.listCount < items) header.listCount *= 2;
  header.liveCap = liveCap;
  return header;
}

/// Precedes an exception object, in the same block.
struct alignas(granule) ThrownHeader {
  std::uint64_t typeInfo;  ///< The address of a static.
  std::uint64_t destructor;
  std::uint64_t caughtAs;  ///< What the handler's parameter is bound to.
  std::uint32_t owners;    ///< Active handlers, throws in progress and `std::exception_ptr`s.
  std::uint32_t position;  ///< Of the `throw`: an index into `Catalog::positions`.
};

}  // namespace rhizome::format
