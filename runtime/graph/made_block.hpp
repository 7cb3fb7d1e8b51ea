// Blocks that a kernel allocated, and how the pointers that reach them give them a type.
#pragma once

#include "format/catalog.hpp"
#include "runtime/graph/blocks.hpp"
#include "runtime/graph/region.hpp"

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
  /// Of the array of `element` that fills it, if that starts at `start`.
  [[nodiscard]] std::optional<std::uint64_t> lengthAt(Address start, const Plan& element) const;
  /// As `Memory::admit`, for a region that starts in it. Notes the use that it makes of the block.
  [[nodiscard]] bool admit(Region& region, const format::Program& program);
  [[nodiscard]] bool admitBorrowed(Region& region, const format::Program& program);
};

/// Throws the `DeviceError` for a row of block headers that makes no sense.
[[noreturn]] void rejectArena();

}  // namespace rhizome::graph
