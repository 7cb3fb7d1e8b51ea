// Addresses as numbers, since the same code reads the host's memory and copies of a device's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace rhizome::runtime {

/// A pointer's value on the host, or an offset into a device's buffer.
using Address = std::uint64_t;

inline Address addressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline std::byte* hostBytes(Address address) { return reinterpret_cast<std::byte*>(address); }

constexpr std::uint64_t alignUp(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

template <class T = Address>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): it may be a pointer.
}

inline bool isZero(Address onHost, std::uint64_t size) {
  return std::all_of(hostBytes(onHost), hostBytes(onHost + size), [](std::byte byte) { return byte == std::byte(); });
}

struct AddressRange {
  Address start = 0;
  Address end = 0;  ///< Exclusive.

  static constexpr AddressRange of(Address start, std::uint64_t size) { return {start, start + size}; }
  [[nodiscard]] std::uint64_t size() const { return end - start; }
  [[nodiscard]] bool empty() const { return start >= end; }
  [[nodiscard]] bool contains(AddressRange other) const { return start <= other.start && other.end <= end; }
  [[nodiscard]] bool meets(AddressRange other) const { return !within(other).empty(); }
  [[nodiscard]] AddressRange within(AddressRange other) const {
    return {std::max(start, other.start), std::min(end, other.end)};
  }
  /// `distance` may wrap around.
  [[nodiscard]] AddressRange movedBy(std::uint64_t distance) const { return {start + distance, end + distance}; }
  auto operator<=>(const AddressRange&) const = default;
};

inline constexpr AddressRange allAddresses{0, ~Address{}};

/// Appends to a list that rises by start. A range within `gap` bytes of the last one extends it instead.
template <class List>
void appendRange(List& ranges, AddressRange range, std::uint64_t gap = 0) {
  if (range.empty()) return;
  if (ranges.empty() || range.start > ranges.back().end + gap) return ranges.push_back(range);
  ranges.back().end = std::max(ranges.back().end, range.end);
}

}  // namespace rhizome::runtime
