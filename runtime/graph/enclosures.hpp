// Finds the arrays that interior pointers lead into. A length is never guessed: something in the graph must hold it.
#pragma once

#include "runtime/graph/plans.hpp"

namespace rhizome::graph {

/// Takes out of `pointers` those that lead into `known` regions, or into members that those leave alone. Returns what
/// must be added to the graph for them.
std::vector<Region> enclose(const Plans& plans, const Memory& memory, std::span<const Region> known,
                            std::vector<Region>& pointers);

}  // namespace rhizome::graph
