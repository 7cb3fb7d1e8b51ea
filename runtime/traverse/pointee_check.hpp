// Decides whether a pointer into the host's memory leads to an object. It may instead be the end of an array, or lie in
// an element that was never initialized. Without evidence against it, an object is assumed.
#pragma once

#include <functional>
#include <map>

#include "runtime/traverse/probe.hpp"
#include "runtime/types/allocation.hpp"

namespace rhizome::runtime {

using ArrayVisitor = std::function<void(Address start, std::uint64_t size)>;

/// Asks the host's objects in `region` that have a `rhizome::Arrays` for their arrays.
void forEachDeclaredArray(const Region& region, ArrayVisitor visit);

class PointeeCheck {
 public:
  enum class Target : std::uint8_t {
    Nothing,     ///< The pointer is garbage.
    Position,    ///< It is a place in an array, with no object there.
    Object,      ///< It may be part of something larger.
    Allocation,  ///< The object, or the view, fills its allocation.
  };

  /// For an `Ownership::Pointee` or `Ownership::View` that is indexed or may be uninitialized. With
  /// `isForKernel`, a block of one element may be empty too, as that of a vector after `reserve(1)`.
  [[nodiscard]] Target targetOf(const Region& region, bool isForKernel = false);

  /// For SANITIZE. Throws `CopyError` if the memory of `region` is known not to be the program's.
  void requireAlive(const Region& region) const;

  void noteDeclaredArrays(const Region& region);
  /// The declared array that holds `address` or ends there.
  [[nodiscard]] std::optional<Allocation> declaredArrayAt(Address address) const;
  /// The last one that starts within `allocation`, and not after `address`.
  [[nodiscard]] std::optional<Allocation> declaredArrayBefore(Address address, const Allocation& allocation) const;

  [[nodiscard]] Probe& probe() { return probe_; }

 private:
  Probe probe_;
  std::map<Address, Address> declared_;  ///< Their ends, by their starts.
};

}  // namespace rhizome::runtime
