// Limits on one launch.
#pragma once

#include <cstddef>

namespace rhizome {

/// These are caps, not reservations: a launch takes only what it needs. Reaching one is a `KernelFault`.
struct Options {
  /// The cap on the live allocations of all work-items together.
  std::size_t allocationBytes = std::size_t{4} << 30;
  /// The cap on the stack of each work-item.
  std::size_t stackBytes = std::size_t{8} << 20;
};

}  // namespace rhizome
