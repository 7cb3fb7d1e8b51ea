// The start of every `shared_ptr` control block in libstdc++.
#pragma once

#include <cstddef>

#include "runtime/graph/memory.hpp"

namespace rhizome::graph {

struct Counts {
  std::int32_t strong = 0;
  std::int32_t weak = 0;  ///< In a control block, all strong owners together add one to this.
};

/// Where its `Counts` are: after the vtable pointer.
inline constexpr std::uint64_t countsOffset = sizeof(Address);

}  // namespace rhizome::graph
