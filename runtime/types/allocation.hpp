// The allocation that a host address lies in: a heap block or a variable. Of any other memory, such as the stack or a
// mapped file, the extent is unknown, and is never guessed.
#pragma once

#include <optional>

#include "format/arena.hpp"
#include "runtime/types/plan.hpp"

namespace rhizome::runtime {

struct Allocation {
  Address start = 0;
  Address end = 0;
  std::optional<format::BlockHeader::Form> heapForm;  ///< Nothing for a variable.

  /// A block from `new` or `malloc` may be a container's, and only partly in use. All elements from `new[]` are alive.
  [[nodiscard]] bool mayHaveSpareCapacity() const { return heapForm && heapForm != format::BlockHeader::Form::Array; }
  [[nodiscard]] bool liesWithin(Address first, Address last) const { return first <= start && end <= last; }
};

/// The one that holds `address`, else the one that ends there.
std::optional<Allocation> allocationAt(Address address);

/// Whether one variable ends at `address` and another starts there. In translated files, padding prevents that.
bool liesBetweenVariables(Address address);

/// The size of the cookie: the count that `new[]` stores before the first element, if the elements have a destructor.
std::uint64_t cookieBytes(const Plan& element);

/// The length of the array of `element` that `new[]` made in a block, if that array starts at `first`.
std::optional<std::uint64_t> lengthOfNewArray(Address block, std::uint64_t size, Address first, const Plan& element);

}  // namespace rhizome::runtime
