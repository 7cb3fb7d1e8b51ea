// Applies the searches of "runtime/marshal/byte_storage.hpp" to what enters and leaves a mirror. Between launches, the
// device's own objects may stay in byte storage.
#pragma once

#include "runtime/mirror/mirror_view.hpp"
#include "runtime/traverse/layout.hpp"

namespace rhizome::runtime::mirror {

/// For the host's objects, at a kernel's first launch on them and at a push. `homes` are the residents of the segments;
/// without them, the ledger is asked. Throws `GraphError`.
void refuseHostObjectsInBytes(MirrorState& state, const Layout& layout, std::span<Resident* const> homes = {});

/// For the device's objects, before a pull. Throws `GraphError`.
void refuseDeviceObjectsInBytes(MirrorState& state, const MirrorView& device, std::span<const Region> regions);

}  // namespace rhizome::runtime::mirror
