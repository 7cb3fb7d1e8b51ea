// Finds the blocks that nothing in a graph owns: the root, and what only raw pointers, views and iterators reach.
// The regions that a traversal finds there may overlap, but an image holds each object once.
#pragma once

#include "runtime/image/host_types.hpp"
#include "runtime/traverse/layout.hpp"

namespace rhizome::runtime::image {

struct Run {
  const Codec* type = nullptr;
  Address at = 0;
  std::uint64_t count = 1;
  RunKind kind = RunKind::Objects;

  [[nodiscard]] Address end() const { return at + count * type->size; }
  [[nodiscard]] AddressRange bytes() const { return {at, end()}; }
};

struct LooseBlock {
  boost::container::small_vector<Run, 1> runs;
  BlockSource source = {};
  std::uint32_t skew = 0;  ///< How far past its alignment it starts.
};

struct LooseBlocks {
  PooledVector<LooseBlock> separate;  ///< In an order that depends only on the graph's shape, like the next.
  std::vector<LooseBlock> embedded;
  std::vector<AddressRange> embeddedBytes;  ///< Of those, and of the blocks that containers took from arenas.
  std::deque<Address> heads;                ///< Stand in for the forward lists whose nodes only iterators reach.
};

/// Throws `Unwritable`.
LooseBlocks findLooseBlocks(const HostTypes& types, const Layout& layout);

}  // namespace rhizome::runtime::image
