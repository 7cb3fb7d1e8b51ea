// The host's copy of a launch's arena, and the blocks that the kernel left alive in it.
#pragma once

#include <memory>
#include <vector>

#include "runtime/graph/blocks.hpp"
#include "runtime/graph/region.hpp"
#include "runtime/graph/transfers.hpp"

namespace rhizome::graph {

/// A block that the device made. It has no type until a walk reaches it.
struct MadeBlock {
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

  /// Where an array of `element` would start in it: `new[]` keeps a count before elements that have a destructor.
  [[nodiscard]] Address firstOf(const Plan& element) const;
};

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
