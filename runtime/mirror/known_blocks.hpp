// The blocks of a mirror, as a sanitized launch on it must know them.
#pragma once

#include "runtime/launch/known_blocks.hpp"
#include "runtime/mirror/launch_cache.hpp"

namespace rhizome::runtime::mirror {

/// All that the mirror holds, and what earlier kernels have allocated. Empty unless the kernel is sanitized.
std::vector<KnownBlock> knownBlocksOf(MirrorState& state, const CachedLaunch& launch);

}  // namespace rhizome::runtime::mirror
