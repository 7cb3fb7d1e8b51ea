// What one part of a split launch would do to the host's objects, held back until it can be set against the others.
#pragma once

#include <algorithm>
#include <functional>
#include <memory_resource>
#include <span>

#include "runtime/graph/turnover.hpp"

namespace rhizome::graph {

/// Bytes are compared, and kept if any differs, in lines of this many.
inline constexpr std::uint64_t lineBytes = 4096;

struct CountChange {
  Address count;  ///< On the host, in a control block.
  std::int32_t change;
  bool isLast;  ///< The device saw it reach zero.
};

struct Patch {
  Address host;
  std::span<std::byte> bytes;

  [[nodiscard]] Address end() const { return host + bytes.size(); }
};

struct Changes {
  std::vector<Patch> flips;  ///< The bits that differ from the host's. None overlap.
  std::vector<Patch> fresh;  ///< New contents for what was spare capacity.
  std::vector<CountChange> counts;
  std::vector<Turnover::Entry> freed;
  bool hasReshaped = false;  ///< It changes pointers, or frees blocks.
  Blocks made;               ///< Filled in already, though nothing points to them yet.
  std::pmr::monotonic_buffer_resource storage;

  std::span<std::byte> allocate(std::size_t size) { return {static_cast<std::byte*>(storage.allocate(size, 1)), size}; }

  void addFlips(Address host, const std::byte* before, const std::byte* after, std::uint64_t size) {
    for (std::uint64_t done = 0; done < size; done += lineBytes) {
      const std::uint64_t length = std::min(lineBytes, size - done);
      if (std::memcmp(before + done, after + done, length) == 0) continue;
      flips.push_back({host + done, allocate(length)});
      std::transform(before + done, before + done + length, after + done, flips.back().bytes.begin(), std::bit_xor());
    }
  }
};

/// Toggles in `to` the bits that are set in `flips`. Bytes without any are not written: another thread may own them.
inline void flipBits(std::byte* to, std::span<const std::byte> flips) noexcept {
  std::size_t done = 0;
  for (; done + sizeof(Address) <= flips.size(); done += sizeof(Address))
    if (const Address word = load(&flips[done])) writeChangedBytes(to + done, word, load(to + done) ^ word);
  for (; done < flips.size(); ++done)
    if (flips[done] != std::byte()) to[done] ^= flips[done];
}

}  // namespace rhizome::graph
