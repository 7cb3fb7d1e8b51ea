// A host graph that is ready to be given addresses on a device: its segments, and its packed rows.
#pragma once

#include "runtime/marshal/packed_rows.hpp"
#include "runtime/traverse/layout.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {

struct GraphLayout {
  /// Lists the rows of each holder at which the traversal stopped, unless `isListed` says that the caller has them.
  /// Throws `PackingRefused` as `listRows` does, and if another region overlaps an array that is a holder.
  GraphLayout(const Plans& plans, Traversal found, bool hasHeaders,
              const std::function<bool(const Region&)>& isListed = {});

  /// The targets that it holds, among those in the `targetUses` of the program that its plans are for.
  [[nodiscard]] TargetSet markedTargets() const;

  Layout layout;
  std::vector<PackedRows> packed;  ///< By the rising address of their holders.
  // As in `Traversal`.
  PooledVector<SharedPointer> shares;
  std::vector<Address> unbounded;
  std::vector<SpareElements> spareElements;
};

}  // namespace rhizome::runtime
