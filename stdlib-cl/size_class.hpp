// Blocks come in size classes, so that a freed one fits the next request of its class.
#pragma once

#include "format/arena.hpp"

namespace rhizome::device {

/// Classes hold 1, 2, 3, 4, 6, 8, 12, 16... granules.
struct SizeClass {
  explicit SizeClass(std::uint64_t bytes) {
    const std::uint64_t below = bytes == 0 ? 0 : (bytes - 1) / format::granule;
    if (below < 2) {
      index = below;
      granules = below + 1;
      return;
    }
    const unsigned power = 63 - __builtin_clzll(below);
    const unsigned isUpperHalf = (below >> (power - 1)) & 1;
    index = 2 * power + isUpperHalf;
    granules = (3 + isUpperHalf) << (power - 1);
  }

  std::uint32_t index;
  std::uint32_t granules;
};

}  // namespace rhizome::device
