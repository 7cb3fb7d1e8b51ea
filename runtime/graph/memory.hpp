// Where a walk reads its objects from: this process, or a copy of some other address space.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

namespace rhizome::graph {

struct Plan;
struct Region;
class Tracer;

/// A pointer's value, in whichever memory is being walked.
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
  std::memcpy(to, &value, sizeof value);
}

inline bool isZero(Address onHost, std::uint64_t size) {
  return std::all_of(hostBytes(onHost), hostBytes(onHost + size), [](std::byte byte) { return byte == std::byte(); });
}

/// The host's own memory, unless a subclass says otherwise.
class Memory {
 public:
  virtual ~Memory() = default;

  /// The `size` bytes at `address`.
  [[nodiscard]] virtual const std::byte* at(Address address, std::uint64_t /*size*/) const {
    return hostBytes(address);
  }
  /// Whether there are objects at a region that a pointer claims. It may correct the region's extent.
  [[nodiscard]] virtual bool admit(Region& /*region*/) const { return true; }
  /// The length of the array that `new[]` made at `address`, if this memory knows it.
  [[nodiscard]] virtual std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const;
  /// For a walk that searches for no allocations: reports the objects that this memory keeps around an indexed pointer.
  virtual void reachArray(const Region& /*pointer*/, Tracer& /*tracer*/) const {}
  /// The host's value for a vtable pointer that was read from this memory.
  [[nodiscard]] virtual Address hostVtable(Address value) const { return value; }

  template <class T = Address>
  [[nodiscard]] T read(Address address) const {
    return load<T>(at(address, sizeof(T)));
  }
};

/// Stores those bytes of `value` that have a bit set in `flips`. The others may be values of another thread's.
inline void writeChangedBytes(std::byte* to, Address flips, Address value) {
  const auto changed = std::bit_cast<std::array<std::byte, sizeof flips>>(flips);
  const auto bytes = std::bit_cast<std::array<std::byte, sizeof value>>(value);
  std::byte unused{};
  // Choosing the place, rather than branching, keeps random data fast.
  for (std::size_t index = 0; index < bytes.size(); ++index)
    *(changed[index] != std::byte() ? to + index : &unused) = bytes[index];
}

/// Makes `to` equal to `after`, given that it equals `before`, by writing only the bytes that differ. The rest may be
/// read-only, or in use by another thread.
void writeChanges(std::byte* to, const std::byte* before, const std::byte* after, std::uint64_t size) noexcept;

}  // namespace rhizome::graph
