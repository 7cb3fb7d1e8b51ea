// What the graph code asks of a device: to move stretches of bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace rhizome::graph {

/// Of the device's buffer.
struct Stretch {
  std::uint64_t address = 0;
  std::uint64_t size = 0;

  [[nodiscard]] std::uint64_t end() const { return address + size; }
};

/// One longer transfer is cheaper than two that are this close.
inline constexpr std::uint64_t bridgedBytes = 16 * 1024;

/// Host bytes and their device address. Never empty; lists of them rise by address and do not overlap.
template <class Byte>
struct Extent {
  std::uint64_t address = 0;
  std::span<Byte> bytes;
};
using Upload = Extent<const std::byte>;
using Download = Extent<std::byte>;

/// A stretch of the device's buffer that need not be in one piece on the host. Lists of them are like those of extents.
struct Stream {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  /// Fills `window` with the bytes from `offset` on, or puts them away. Threads call it at once for different windows.
  std::function<void(std::uint64_t offset, std::span<std::byte> window)> copy;
};

/// A device's buffer after a launch.
struct Outcome {
  std::function<void(std::span<const Download>)> read;
  std::uint64_t arenaAddress = 0;  ///< 0 if the kernel has no arena.
};

}  // namespace rhizome::graph
