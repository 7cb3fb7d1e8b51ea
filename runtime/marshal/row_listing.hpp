// Lists the rows beneath the holders at which a traversal stopped, on all cores.
//
// First come the blocks that the holders own, which need no visited set. A long array is cut into slices, a container
// of nodes at a sample of its nodes, and a tree into the subtrees that a thread leaves over. Raw pointers, views and
// shared pointers wait until those are in an index. They then lead to a known row, to the rest of the graph, or to a
// new row, which the first thread to meet it claims. What the listing cannot be sure of is left to the traversal.
#pragma once

#include "runtime/marshal/packed_rows.hpp"
#include "runtime/traverse/layout.hpp"

namespace rhizome::runtime {

/// The rows of each of `holders`, laid out. `rest` is the layout of the traversal that found them. Throws
/// `PackingRefused` if an object is invalid, if rows overlap one another or `rest`, or if they have a pointer that is
/// indexed or leads to a part of a row that is not known to be there.
std::vector<PackedRows> listRows(const Plans& plans, const Layout& rest, std::span<const Region> holders,
                                 bool hasHeaders);

}  // namespace rhizome::runtime
