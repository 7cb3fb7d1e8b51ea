// When a launch is split, each part notes which of the host's objects it used atomically, so that sums can be merged
// and any other sharing refused. Each byte of a stretch of the buffer has a mark, in which an atomic operation that
// starts there sets bits.
#pragma once

#include <cstdint>

namespace rhizome::format {

enum Mark : std::uint8_t {
  loadMark = 1,
  integerSumMark = 2,  ///< An addition or subtraction whose result is unused, like the next.
  realSumMark = 4,
  otherMark = 8,
};

/// The high bits hold the operation's size: 1, 2, 4 or 8 bytes.
inline constexpr unsigned markSizeShift = 4;

}  // namespace rhizome::format
