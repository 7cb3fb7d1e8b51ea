// Splits objects into values: the smallest parts that the host or a kernel can be said to have changed.
#pragma once

#include <set>

#include "runtime/types/rule.hpp"

namespace rhizome::runtime::mirror {

/// A number, or a whole pointer or container.
struct Value {
  AddressRange bytes;
  const Plan* plan = nullptr;  ///< Null for a bit-field, a vtable pointer, and for bytes without a type.

  [[nodiscard]] bool isNumber() const { return !plan || plan->isFlat(); }
  /// As the root of a traversal, `shift` away.
  [[nodiscard]] Region region(std::uint64_t shift = 0) const {
    return {.address = bytes.start + shift, .plan = plan, .ownership = Ownership::View};
  }
};

/// The values of `objects` that meet `bounds`.
std::vector<Value> valuesOf(const Region& objects, AddressRange bounds = allAddresses);
/// Only the pointers and containers among those.
std::vector<Value> linksOf(const Region& objects, AddressRange bounds = allAddresses);
/// The addresses of those that are vtable pointers. They count as numbers, but each side has its own form of them.
std::set<Address> vtablePointersOf(const Region& objects, AddressRange bounds = allAddresses);

/// What the slots of `objects` lead to in one step, with bookkeeping, and with what lies inside the objects themselves.
/// Each has its `from`. A slot that cannot be traced leads nowhere.
std::vector<Region> targetsOf(const Memory& memory, const Region& objects);
/// Likewise for one slot, without what lies inside it.
std::vector<Region> targetsOf(const Memory& memory, const Rule& rule, Address slot);

}  // namespace rhizome::runtime::mirror
