// Works out what a launch has done to its snapshot's objects.
#pragma once

#include "runtime/marshal/reader.hpp"
#include "runtime/marshal/result_view.hpp"

namespace rhizome::runtime {

/// Fills in `reader`, and changes nothing on the host. `isShared` says that other results will be read against the same
/// snapshot. Throws `GraphError`, or `RowsMustStayApart` if the kernel changed pointers in a graph with packed rows.
void readBack(Snapshot& snapshot, ResultView& results, Reader& reader, bool isShared);

}  // namespace rhizome::runtime
