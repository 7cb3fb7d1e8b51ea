// Finishes a copy of a graph on the host, where relocating its pointers is not enough: see `Rule::restore`.
#pragma once

#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

struct Restoration {
  const Rule* rule;
  Address slot;
  std::uint64_t description;
};

/// What a copy of the host's `regions` needs, each once, in the order in which to do it. Throws `GraphError`.
std::vector<Restoration> listRestorations(const Plans& plans, std::span<const Region> regions);

/// `slot` is now that of the copy.
void restore(const Restoration& restoration, CopyResource& resource);

}  // namespace rhizome::runtime
