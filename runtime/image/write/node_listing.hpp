// Lists the nodes of a list, a tree or a hash table on the host.
#pragma once

#include "runtime/image/codec.hpp"

namespace rhizome::runtime::image {

/// Fills in the hashes too, if `container` stores them. Throws `Unwritable`.
void listNodes(const Codec& container, Address at, Nodes& nodes);

}  // namespace rhizome::runtime::image
