// What `Device::run` shares with a split launch, which also works on snapshots.
#pragma once

#include "runtime/launch/launch.hpp"
#include "runtime/marshal/result_view.hpp"

namespace rhizome::runtime {

/// Calls `attempt` with packed rows if they may suit the kernel, and again with fewer if it throws `PackingRefused`.
void withPackedRows(const format::Program& program, const std::function<void(Rows)>& attempt);

/// Spares a staged snapshot the upload of what a launch over all of `range` overwrites without reading it.
void skipOverwrittenUploads(Snapshot& snapshot, const Range& range);

/// Throws what a launch on `snapshot` failed with. `results` reads the device's buffer.
[[noreturn]] void raiseFault(const Completion& completion, const TypeHandle& kernel, const Range& range,
                             const Snapshot& snapshot, ResultView& results);

}  // namespace rhizome::runtime
