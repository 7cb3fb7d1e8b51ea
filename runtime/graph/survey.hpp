// Finds everything that some roots reach. Every copy of a graph starts here.
#pragma once

#include <span>
#include <vector>

#include "runtime/graph/plans.hpp"

namespace rhizome::graph {

enum class Follow : std::uint8_t {
  Everything,  ///< What cannot be copied is a `GraphError`.
  Owners,      ///< Only owning pointers; what cannot be copied is passed over.
};

/// `object`, and the variables and constants of the kernel that `plans` is for.
std::vector<Region> rootsOf(const Plans& plans, format::TypeId type, const void* object);

/// The regions that `roots` reach, roots first, in an order that depends only on the graph's shape. They may overlap,
/// but each block has one owning region.
std::vector<Region> survey(const Plans& plans, const Memory& memory, std::span<const Region> roots,
                           Follow follow = Follow::Everything);

}  // namespace rhizome::graph
