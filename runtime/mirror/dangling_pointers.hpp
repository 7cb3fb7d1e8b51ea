// SANITIZE's check that a launch would not send what the host has freed. These need `MirrorState::record`.
#pragma once

#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// Records which of the residents that the host has freed are still free. It must come before a call allocates
/// anything, since that could take their place.
void noteFreedResidents(MirrorState& state);

/// The objects outside the heap that seem to have been destroyed along with some `freed` blocks, on the device. The
/// containers of a new object in such a place are taken with no push.
std::vector<AddressRange> endedOwnersOf(MirrorState& state, std::span<Resident* const> freed);

/// Before the host's objects are searched for what the mirror lacks: throws `Conflict` if the kernel at `object` leads
/// into such a block. It reads none of them.
void refuseDanglingPointers(MirrorState& state, const TypeHandle& kernel, const void* object);

}  // namespace rhizome::runtime::mirror
