// A host graph that is ready to be given addresses on a device: its segments, and its packed rows.
#pragma once

#include "runtime/marshal/packed_rows.hpp"
#include "runtime/traverse/layout.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {

struct GraphLayout {
  /// Measures the rows of each array at which the traversal stopped, unless `isMeasured` says that the caller has them.
  /// Throws `RowsMustStayApart` if anything but their owners leads to such an array's rows, or to a part of it.
  GraphLayout(const Plans& plans, Traversal found, bool hasHeaders,
              const std::function<bool(const Region&)>& isMeasured = {});

  Layout layout;
  std::vector<PackedRows> packed;  ///< By the rising address of their arrays.
  // As in `Traversal`.
  PooledVector<Share> shares;
  std::vector<Address> unbounded;
  std::vector<SpareElements> spareElements;
};

}  // namespace rhizome::runtime
