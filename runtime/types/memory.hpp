// Where a traversal reads its objects from: this process, or a copy of a device's buffer.
#pragma once

#include <optional>

#include "runtime/support/host_blocks.hpp"

namespace rhizome::runtime {

struct Plan;
struct Region;
class Tracer;

/// A block of the host's heap, or of a device's.
struct HeapAllocation {
  AddressRange bytes;
  BlockForm form;
  bool isNew = false;  ///< A kernel made it, and the host has no copy yet.
};

/// The host's own memory, unless a subclass says otherwise.
class Memory {
 public:
  virtual ~Memory() = default;

  /// The `size` bytes at `address`.
  [[nodiscard]] virtual const std::byte* at(Address address, std::uint64_t /*size*/) const {
    return hostBytes(address);
  }
  /// Whether a traversal should enter a region that a pointer leads to. It may correct the region's extent.
  [[nodiscard]] virtual bool admit(Region& /*region*/) const { return true; }
  /// Whether a traversal should stop at some objects, because what they reach is held as packed rows already.
  [[nodiscard]] virtual bool hasPacked(const Region& /*holder*/) const { return false; }
  /// Likewise because it is to be packed. This is asked of long arrays, containers of nodes and linked structures.
  [[nodiscard]] virtual bool packs(const Region& /*holder*/) const { return false; }
  /// The traversal is starting again.
  virtual void restart() const {}
  /// The length of the array that `new[]` made at `address`, if this memory knows it.
  [[nodiscard]] virtual std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const;
  /// The heap block that holds `address`, if this memory knows it.
  [[nodiscard]] virtual std::optional<HeapAllocation> heapBlockAround(Address address) const;
  /// Where the host has the object at `address`; 0 if it has none.
  [[nodiscard]] virtual Address onHost(Address address) const { return address; }
  /// For `Follow::KnownArrays`: reports the array that this memory knows an indexed pointer to lead into.
  virtual void reachArray(const Region& /*pointer*/, Tracer& /*tracer*/) const {}
  /// The host's value for a vtable pointer that was read from this memory.
  [[nodiscard]] virtual Address hostVtable(Address value) const { return value; }
  /// The same for a function pointer. It is 0 if the host lacks the function.
  [[nodiscard]] virtual Address hostFunction(Address value) const { return value; }

  template <class T = Address>
  [[nodiscard]] T read(Address address) const {
    return load<T>(at(address, sizeof(T)));
  }
};

}  // namespace rhizome::runtime
