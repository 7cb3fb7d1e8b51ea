// Host code that does little but allocate and free.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace rhizome::benchmark {

struct AllocationWorkload {
  std::string_view name;
  std::uint64_t (*run)();  ///< Returns a checksum.
};

std::span<const AllocationWorkload> allocationWorkloads();

}  // namespace rhizome::benchmark
