// The host's copy of a launch's arena, and the blocks that the kernel left alive in it.
#pragma once

#include <memory>
#include <vector>

#include "runtime/graph/made_block.hpp"
#include "runtime/graph/transfers.hpp"

namespace rhizome::graph {

/// The rows of blocks in a launch's arena, by rising address.
std::vector<Stretch> usedPartsOfArena(const Outcome& outcome);

class ArenaCopy {
 public:
  ArenaCopy() = default;
  explicit ArenaCopy(const Outcome& outcome);

  [[nodiscard]] std::span<MadeBlock> blocks() { return blocks_; }
  /// The block that holds `address` or ends there; null if there is none.
  [[nodiscard]] MadeBlock* find(Address address);
  [[nodiscard]] std::byte* at(Address address) const { return &bytes_[address - start_]; }

 private:
  void listBlocks(const Download& row);

  Address start_ = 0;
  std::unique_ptr<std::byte[]> bytes_;
  std::vector<MadeBlock> blocks_;  ///< By rising address.
  std::size_t lastFound_ = 0;
};

}  // namespace rhizome::graph
