// A launch on objects that are on the device already. If it runs out of scratch memory, what it wrote is put back from
// a copy on the device.
#pragma once

#include "runtime/mirror/launch_cache.hpp"
#include "runtime/support/cancellation.hpp"

namespace rhizome::runtime::mirror {

/// `deviceLock` is held on entry and on return, but not while the driver compiles, nor perhaps after `Cancelled`.
void launchResident(MirrorState& state, LaunchCache& cache, std::unique_lock<std::mutex>& deviceLock,
                    const detail::MirroredKernel& call, const Range& range, const Options& options,
                    Cancellation& cancellation);

}  // namespace rhizome::runtime::mirror
