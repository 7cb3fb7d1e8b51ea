// A host graph that is ready to be given addresses on a device: its segments, and its packed rows.
#pragma once

#include "runtime/marshal/packed_rows.hpp"
#include "runtime/traverse/layout.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {

/// Calls `visit` with the bytes of each pointer and selector of an object. Together they are its shape: while that is
/// unchanged, it reaches the same blocks.
template <class Visit>
void forEachShapePart(const Plan& plan, Address object, Visit&& visit) {
  for (const Word& word : plan.words) visit(AddressRange::of(object + word.offset, sizeof(Address)));
  for (const auto& [offset, size] : plan.selectors) visit(AddressRange::of(object + offset, size));
}

struct GraphLayout {
  /// Measures the rows of each array at which the traversal stopped, unless `isMeasured` says that the caller has them.
  /// Throws `PackingRefused` if anything but their owners leads to such an array's rows, or to a part of it.
  GraphLayout(const Plans& plans, Traversal found, bool hasHeaders,
              const std::function<bool(const Region&)>& isMeasured = {});

  Layout layout;
  std::vector<PackedRows> packed;  ///< By the rising address of their arrays.
  // As in `Traversal`.
  PooledVector<SharedPointer> shares;
  std::vector<Address> unbounded;
  std::vector<SpareElements> spareElements;
};

}  // namespace rhizome::runtime
