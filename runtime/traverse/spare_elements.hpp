// The elements of an array behind a raw pointer that held no object when it was sent, such as spare capacity. They
// travel as bytes, but a kernel may build objects there, whose pointers must then be translated.
#pragma once

#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

struct SpareElements {
  Address address = 0;  ///< On the host.
  std::uint64_t count = 0;
  format::TypeId type = format::none;

  auto operator<=>(const SpareElements&) const = default;
};

/// Whether `region` is the target of an indexed pointer, such as an end, that lies at `onHost` in one of the sorted
/// `spares`. A traversal must not take it for an object.
inline bool isSpareElement(const Region& region, Address onHost, std::span<const SpareElements> spares) {
  if (!region.isIndexed || region.ownership != Ownership::Pointee) return false;
  const auto after = std::ranges::upper_bound(spares, onHost, {}, &SpareElements::address);
  return after != spares.begin() && after[-1].type == region.plan->typeId &&
         onHost < after[-1].address + after[-1].count * region.plan->size;
}

}  // namespace rhizome::runtime
