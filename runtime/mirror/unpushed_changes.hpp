// SANITIZE's check that a launch would see what the host has. These need `MirrorState::record`.
#pragma once

#include "runtime/mirror/launch_cache.hpp"

namespace rhizome::runtime::mirror {

inline constexpr const char* changedWithoutPush =
    "the host has changed it while a mirror held it, and has not pushed it; push it after the change, or forget it";

/// Throws `Conflict` if the kernel reaches a held value that the host has changed. The launch must have been prepared,
/// so that whatever the mirror follows by itself is up to date.
void refuseUnpushedChanges(MirrorState& state, const CachedLaunch& launch);

}  // namespace rhizome::runtime::mirror
