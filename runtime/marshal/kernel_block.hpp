// Blocks that a kernel allocated, and how the pointers that reach them give them a type.
#pragma once

#include "format/catalog.hpp"
#include "runtime/marshal/buffer_cache.hpp"
#include "runtime/support/host_blocks.hpp"
#include "runtime/types/region.hpp"

namespace rhizome::runtime {

/// It has no type until a traversal reaches it.
struct KernelBlock {
  enum class Use : std::uint8_t {
    Unreached,
    Borrowed,
    Pool,   ///< Owned as bytes, in which objects may have been built.
    Whole,  ///< Borrowed as an array that fills it.
    Owned,
  };

  Address address = 0;
  std::uint64_t size = 0;
  Address host = 0;  ///< Its copy, once there is one.
  BlockForm form;
  Use use = Use::Unreached;

  /// As `Memory::admit`, for a region that starts in it. Notes the use that it makes of the block.
  [[nodiscard]] bool admit(Region& region, const format::Program& program);
  [[nodiscard]] bool admitBorrowed(Region& region, const format::Program& program);
};

/// Precedes the device's copy of any host memory that a kernel might free, even if the graph only borrows it.
inline format::BlockHeader headerOfHostBlock(std::uint64_t size) {
  return {size, 0, 0, {}, format::BlockHeader::State::FromHost};
}

/// The parts of an arena that hold blocks, by rising address. Like the next, it throws `DeviceError` if a kernel has
/// damaged the allocator's records.
std::vector<AddressRange> usedPartsOfArena(BufferSource& buffer, Address arena);

/// The blocks in those parts that are alive and have no copy on the host. Only their headers are read.
std::vector<KernelBlock> liveBlocksIn(BufferCache& cache, std::span<const AddressRange> parts);

}  // namespace rhizome::runtime
