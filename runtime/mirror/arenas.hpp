// The arenas of a mirror. Blocks stay where the device made them, so a full arena is kept while any of them lives.
#pragma once

#include "format/arena.hpp"
#include "runtime/marshal/kernel_block.hpp"
#include "runtime/mirror/buffer.hpp"
#include "runtime/mirror/residency_map.hpp"

namespace rhizome::runtime::mirror {

class Arenas {
 public:
  explicit Arenas(MirrorBuffer& buffer) : buffer_(buffer) {}

  [[nodiscard]] bool empty() const { return arenas_.empty(); }
  /// Of the newest, from which kernels allocate.
  [[nodiscard]] Address address() const { return arenas_.back().address; }
  [[nodiscard]] bool contains(Address address) const;
  /// From the start of the lowest to the end of the highest.
  [[nodiscard]] AddressRange span() const;

  /// Gives up the arenas in which nothing lives, and starts one of at least `bytes`, unless that would pass `most`.
  void open(std::uint64_t bytes, std::uint64_t most, std::uint64_t items, const ResidencyMap& residents);
  /// Lets the next launch add at most `cap` bytes to what is alive.
  void setCap(std::uint64_t cap);

  /// The parts that hold anything, and so would have to be restored.
  [[nodiscard]] AddressRanges used() const;
  /// The words that `used` reads.
  void addUsageCounters(AddressRanges& parts) const;
  /// After a launch that may have written to them.
  void invalidate() const;
  /// The blocks that are alive and have no copy on the host.
  [[nodiscard]] std::vector<KernelBlock> liveBlocks() const;

 private:
  struct Arena {
    AddressRange allocation;
    Address address;
    format::ArenaHeader plan;

    [[nodiscard]] Address counterOf(std::uint32_t region) const {
      return address + offsetof(format::ArenaHeader, regions) + region * sizeof(format::ArenaHeader::Region);
    }
  };

  [[nodiscard]] std::vector<KernelBlock> liveBlocksOf(const Arena& arena) const;

  MirrorBuffer& buffer_;
  std::vector<Arena> arenas_;
  std::uint64_t cap_ = 0;
};

}  // namespace rhizome::runtime::mirror
