// The relocating writer: copies the segments of a host graph to other addresses, and points their pointers there.
// A launch, a mirror and the clone of `verify` differ only in where the bytes go.
#pragma once

#include "runtime/marshal/transfers.hpp"
#include "runtime/traverse/layout.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

class Writer {
 public:
  virtual ~Writer() = default;

 protected:
  /// Copies the part of a segment that lies in `host` and is not spare capacity.
  void copySegment(const Layout& layout, std::uint32_t segment, AddressRange host = allAddresses);
  /// Overwrites each pointer in the copies with its new value. Throws `GraphError` for an object whose vtable the
  /// kernel may read, but the device lacks.
  void relocatePointers(const Plans& plans, const Layout& layout);

  /// Added to an address in a segment, this gives the address in its copy.
  [[nodiscard]] virtual std::uint64_t shiftOf(std::uint32_t segment) const = 0;
  /// Where to put the bytes for some addresses of a copy.
  [[nodiscard]] virtual std::byte* bytesFor(AddressRange copy) = 0;
  /// Offers to have the host's own bytes sent with no copy in between. Returns whether they will be.
  virtual bool sendDirectly(const Segment& /*segment*/, const Upload& /*upload*/) { return false; }
  /// The new value of a pointer. One that leads out of the graph becomes a symbol's address, or a foreign value.
  [[nodiscard]] virtual Address relocated(const Plans& plans, const Pointer& pointer) const;
  virtual void writePointer(const Pointer& pointer, Address word, Address value);
};

}  // namespace rhizome::runtime
