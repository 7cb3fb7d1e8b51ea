// The blocks that a launch took from the host's program, and those that it left for the program to free.
#pragma once

#include "runtime/support/host_blocks.hpp"

namespace rhizome::runtime {

struct AllocationChanges {
  struct Entry {
    Block block;
    std::uint64_t size = 0;
  };

  std::vector<Entry> freed;    ///< By rising address.
  std::vector<Entry> unowned;  ///< Allocated by the kernel, and reached only by raw pointers.
};

}  // namespace rhizome::runtime
