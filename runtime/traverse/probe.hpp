// Looks at host memory that may hold no object, such as the spare capacity of a hand-written vector, without crashing.
// It calls memory invalid only if no live object could have those bytes.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

class Probe final : private Memory, private Tracer {
 public:
  enum class Finding : std::uint8_t {
    NoPointers,
    Pointers,  ///< Some are not null, and all of those lead to readable memory.
    SomeWild,  ///< A raw pointer is wild: it leads to no readable memory, as an uninitialized one may.
    AllWild,
    Invalid,
  };

  /// With `mayBeDestroyed`, each block that the object owns must also be a live one of the heap.
  [[nodiscard]] Finding inspect(const Plan& plan, Address object, bool mayBeDestroyed = false);
  [[nodiscard]] bool isReadable(Address address, std::uint64_t size) const;
  /// Counts characters of `size` bytes, up to a terminator and with it, or as far as they can be read.
  [[nodiscard]] std::uint64_t lengthOfText(Address start, std::uint64_t size) const;

 private:
  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override;
  void reach(const Region& region) override;

  void inspectRegion(const Region& region);
  [[nodiscard]] bool isPageReadable(Address page) const;

  mutable std::unordered_map<Address, bool> readablePages_;
  // About the object that is being inspected.
  std::size_t pointerCount_ = 0;  ///< Those that are not null.
  std::size_t wildCount_ = 0;
  bool mayBeDestroyed_ = false;
  std::unordered_set<Address> blocks_;
  mutable std::uint64_t readsSinceRegion_ = 0;
};

}  // namespace rhizome::runtime
