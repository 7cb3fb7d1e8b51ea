// The bytes that an allocator of the user's hands out hold the links of containers, which differ on each side. So they
// count as elements, however few they are: a variable's bytes would be compared and copied as numbers.
#pragma once

#include "runtime/support/address_ranges.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime::mirror {

class PoolMemory {
 public:
  PoolMemory() = default;
  /// `regions` are on the host.
  PoolMemory(const Plans& plans, std::span<const Region> regions);

  /// Whether `objects` are such an array of bytes or have one, even in a member that no kernel names.
  [[nodiscard]] bool isIn(const Region& objects) const;

 private:
  const Plans* whole_ = nullptr;
  /// The pooled blocks, the objects that allocators point to, and the first byte of what those point to. An array of
  /// bytes that meets any of these is taken for a pool.
  AddressRanges usedByAllocators_;
};

inline constexpr const char* poolIsVariable =
    "its allocator took it from a small array that the allocator does not point to, and that the mirror follows as a "
    "variable; make that array larger than 4 KiB, or put it in the heap";

}  // namespace rhizome::runtime::mirror
