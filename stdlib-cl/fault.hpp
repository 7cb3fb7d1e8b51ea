// Writing the launch's `FaultRecord`.
#pragma once

#include "stdlib-cl/device.hpp"

namespace rhizome::device {

/// The first item to fail fills in the record. Returns whether this is that item.
[[gnu::always_inline]] inline bool recordIfFirst(std::uint32_t reason, std::uint32_t position, std::uint64_t first,
                                                 std::uint64_t second, std::uint64_t third) {
  format::FaultRecord& record = header().fault;
  if (__atomic_exchange_n(&record.claimed, 1, __ATOMIC_RELAXED) != 0) return false;
  record.reason = reason;
  record.position = position;
#pragma unroll  // PoCL inlines a function that asks for a variable dimension into all its callers.
  for (unsigned dimension = 0; dimension < 3; ++dimension) record.item[dimension] = clGlobalId(dimension);
  record.values[0] = first;
  record.values[1] = second;
  record.values[2] = third;
  return true;
}

}  // namespace rhizome::device
