// The blocks that a sanitized launch starts with, which are all that its pointers may reach.
#pragma once

#include "runtime/marshal/snapshot.hpp"

namespace rhizome::runtime {

struct KnownBlock {
  enum class Use : std::uint8_t {
    ReadOnly,
    Shared,    ///< Any work-item may write it, so it is checked for races.
    Internal,  ///< Only the device library writes it.
    Freed,     ///< By an earlier launch on a mirror.
  };

  AddressRange bytes;  ///< On the device. No two blocks start or end in one granule.
  Use use;
  bool isOwned = false;  ///< As in `format::ShadowBlock`.
};

/// Those of a staged snapshot, but for constants. Empty unless its kernel is sanitized.
std::vector<KnownBlock> knownBlocksOf(const Snapshot& snapshot);

}  // namespace rhizome::runtime
