// Links the nodes of a container whose elements have been read. An image has no links, so they are always sound.
#pragma once

#include "runtime/image/codec.hpp"

namespace rhizome::runtime::image {

/// Whether its keys can be examined only when all pointers are linked, as the user's comparator or hash may follow
/// them.
inline bool needsWholeGraphForOrder(const Codec& container) {
  return container.variety >= Variety::Tree && !container.nodes.isLone && container.keys.native == NativeKey::None;
}

/// Puts the nodes in the order of their keys, if that need not wait, and else in the stored order. Like the next, it
/// throws `FormatError` if a key is repeated where none may be.
void linkNodes(const Elements& contents);

/// For a container that had to wait, or a `priority_queue`.
void orderNodes(const Elements& contents);

}  // namespace rhizome::runtime::image
