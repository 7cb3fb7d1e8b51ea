// Blocks that lie in the bytes of other objects: the nodes that a container took from an arena, or the elements in a
// small vector's buffer. Each is written one stage after its host, so that a reader has somewhere to put it.
#pragma once

#include "runtime/image/write/place_index.hpp"

namespace rhizome::runtime::image {

class Embeddings {
 public:
  Embeddings() = default;
  explicit Embeddings(std::vector<AddressRange> blocks);

  [[nodiscard]] bool empty() const { return blocks_.empty(); }
  /// `hosts` has the regions of all earlier stages.
  void startStage(const PlaceIndex* hosts);

  /// Nothing if its host is not written yet.
  [[nodiscard]] std::optional<BlockSource> sourceOf(AddressRange block) const;
  void markAsWritten(AddressRange block);
  /// In a host's `copy` of the bytes at `from`, clears the blocks that are still to come, since those hold addresses.
  void clearUnwritten(Address from, std::span<std::byte> copy) const;

 private:
  struct Block {
    AddressRange bytes;
    std::uint32_t enclosing = format::none;
    std::uint32_t stage = format::none;  ///< In which it was written.
  };

  /// `format::none` if there is no such block.
  [[nodiscard]] std::uint32_t indexOf(AddressRange bytes) const;

  std::vector<Block> blocks_;  ///< By rising start, and the outer first.
  const PlaceIndex* hosts_ = nullptr;
  std::uint32_t stage_ = 0;
};

}  // namespace rhizome::runtime::image
