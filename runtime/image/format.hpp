// The bytes of an `Image`:
//
//   header | blocks | the blocks' bytes, one after another | relocations | objects | external owners | transients |
//   restorations
//
// A pointer is stored as an offset, and its relocation names the block or symbol that the offset is from.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "format/memory_resources.hpp"
#include "runtime/support/hash.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/types/control_block.hpp"

namespace rhizome::runtime {

inline constexpr std::array<char, 8> imageMagic{'R', 'h', 'i', 'z', 'o', 'm', 'e', '1'};

struct ImageHeader {
  std::array<char, 8> magic;
  std::uint64_t checksum;  ///< Of all that follows it.
  std::uint64_t buildId;
  std::uint64_t rootOffset;
  std::uint32_t rootBlock;
  std::uint32_t rootType;
  std::uint64_t blockCount;
  std::uint64_t byteCount;
  std::uint64_t relocationCount;
  std::uint64_t objectCount;
  std::uint64_t externalOwnerCount;
  std::uint64_t transientCount;
  std::uint64_t restorationCount;
};

/// Beyond the forms of the heap, a block's may say that it comes from `new_delete_resource()`, or from the copy's own.
inline constexpr auto newDeleteResourceForm = format::resourceForm;
inline constexpr auto copyResourceForm =
    static_cast<format::BlockHeader::Form>(static_cast<int>(newDeleteResourceForm) + 1);

struct BlockRecord {
  std::uint64_t size;
  std::uint32_t skew;  ///< How far past its alignment it starts.
  std::uint8_t alignmentBits;
  format::BlockHeader::Form form;
  std::uint8_t isOwned;  ///< A container or smart pointer in the graph frees it.
  std::uint8_t isArray;  ///< It is the whole allocation that a raw pointer led into.
};

struct Relocation {
  std::uint64_t offset;
  std::uint32_t block;
  std::uint32_t target;  ///< A block, or the number of blocks plus a symbol.
};

/// Objects that own others, and that nothing owns. Freeing the graph starts from these.
struct ObjectRecord {
  std::uint64_t offset;
  std::uint64_t count;
  std::uint32_t block;
  std::uint32_t type;
};

/// The references to a control block that the `Graph` itself holds.
struct ExternalOwnerRecord {
  std::uint32_t block;
  std::uint32_t type;
  Counts counts;
};

/// A transient member. The image has zeros there, and the reader constructs it.
struct TransientRecord {
  std::uint32_t block;
  std::uint32_t type;
  std::uint64_t offset;

  auto operator<=>(const TransientRecord&) const = default;
};

/// A `Restoration`.
struct RestorationRecord {
  std::uint64_t offset;
  std::uint64_t description;
  std::uint32_t block;
  std::uint32_t rule;
};

/// Threads share the work on an image in runs of this many blocks, or records.
inline constexpr std::uint64_t recordsPerTask = 4096;

/// Of an image that is at least as long as its header.
inline std::uint64_t checksumOf(std::span<const std::byte> image) {
  const std::span<const std::byte> covered = image.subspan(offsetof(ImageHeader, buildId));
  constexpr std::size_t pieceBytes = 1 << 20;
  std::vector<std::uint64_t> hashes(covered.size() / pieceBytes + 1);
  inParallelRuns(covered.size(), pieceBytes, [&](std::uint64_t first, std::uint64_t end) {
    hashes[first / pieceBytes] = hashOf(&covered[first], end - first);
  });
  return hashOf(hashes.data(), std::span(hashes).size_bytes());
}

}  // namespace rhizome::runtime
