// Finds where the trees, lists and graphs of the user's own classes start. Unlike a container, such a structure does
// not say how large it is, so that is judged from the part of it that a traversal has met so far.
#pragma once

#include <span>

#include "runtime/types/region.hpp"

namespace rhizome::runtime {

/// The indices of the regions beneath which much of `found` lies. Each is the first object of a type that leads to
/// itself, or the array of such objects or of pointers to them. In a very large graph, any array or the first block of
/// a deque may be one too.
std::vector<std::uint32_t> startsOfLinkedStructures(std::span<const Region> found);

}  // namespace rhizome::runtime
