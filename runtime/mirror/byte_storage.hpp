// Applies the searches of "runtime/graph/byte_storage.hpp" to what enters and leaves a mirror. Between launches, the
// device's own objects may stay in byte storage.
#pragma once

#include "runtime/graph/layout.hpp"
#include "runtime/mirror/device_graph.hpp"

namespace rhizome::mirror {

/// For the host's objects, at a kernel's first launch on them and at a push. `homes` are the residents of the segments;
/// without them, the ledger is asked. Throws `GraphError`.
void refuseHostObjectsInBytes(Store& store, const graph::Layout& layout, std::span<Resident* const> homes = {});

/// For the device's objects, before a pull. Throws `GraphError`.
void refuseDeviceObjectsInBytes(Store& store, const DeviceGraph& device, std::span<const graph::Region> regions);

}  // namespace rhizome::mirror
