// Arithmetic on sizes in three dimensions.
#pragma once

#include <cstddef>

#include "rhizome/range.hpp"

namespace rhizome::runtime {

constexpr std::size_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

constexpr std::size_t divideRoundingUp(std::size_t size, std::size_t step) {
  return size / step + (size % step != 0 ? 1 : 0);
}

constexpr std::size_t roundUp(std::size_t size, std::size_t step) { return divideRoundingUp(size, step) * step; }

/// How many groups it takes to cover `size` in each dimension.
constexpr Extent groupsCovering(const Extent& size, const Extent& group) {
  return {divideRoundingUp(size[0], group[0]), divideRoundingUp(size[1], group[1]),
          divideRoundingUp(size[2], group[2])};
}

/// The first dimension varies fastest.
constexpr std::size_t linearIndex(const Extent& position, const Extent& size) {
  return position[0] + size[0] * (position[1] + size[1] * position[2]);
}

/// The inverse of `linearIndex`.
constexpr Extent positionAt(std::size_t index, const Extent& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

inline bool coversExactly(const Extent& group, const Extent& size) {
  return size[0] % group[0] == 0 && size[1] % group[1] == 0 && size[2] % group[2] == 0;
}

}  // namespace rhizome::runtime
