// An algorithm's kernel has only views of the elements, which the host has made from its own container. So the mirror
// follows that container as a variable, and makes sure that the device's is no different.
#pragma once

#include "rhizome/detail/mirrored.hpp"
#include "runtime/mirror/state.hpp"
#include "runtime/traverse/layout.hpp"

namespace rhizome::runtime::mirror {

/// Holds the container as if a closure had captured it, and takes the host's changes. Throws `Conflict`, also if a
/// kernel has resized or swapped it.
void followRange(MirrorState& state, const detail::AnyObject& container);

/// Whether a kernel has resized or swapped the container that owns a block, so that the host's iterators are outdated.
bool hasReshapedOwner(MirrorState& state, const Resident& block);
/// Throws `Conflict` if the views of a kernel's graph lead into such a block.
void refuseOutdatedViews(MirrorState& state, const Layout& layout);

}  // namespace rhizome::runtime::mirror
