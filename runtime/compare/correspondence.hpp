// Says which places of two graphs correspond, as far as a comparison has got.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "runtime/compare/sharing.hpp"

namespace rhizome::runtime {

class Correspondence {
 public:
  /// Takes in the pairings that are new since the last call.
  void update(std::span<const Pairing> pairings) {
    for (; count_ < pairings.size(); ++count_) {
      const Pairing& pairing = pairings[count_];
      add(expected_, pairing.expected, {pairing.size, pairing.expected});
      add(actual_, pairing.actual, {pairing.size, pairing.expected});
    }
  }

  /// These give corresponding places the same number, and nothing for a place that has not been reached.
  [[nodiscard]] std::optional<Address> identifyExpected(Address address) const { return find(expected_, address); }
  [[nodiscard]] std::optional<Address> identifyActual(Address address) const { return find(actual_, address); }

 private:
  struct Extent {
    std::uint64_t size;
    Address expected;
  };
  using Extents = std::map<Address, Extent>;  ///< By their starts. None lies inside another.

  static void add(Extents& extents, Address start, Extent extent) {
    const auto endOf = [](const Extents::value_type& entry) { return entry.first + entry.second.size; };
    auto next = extents.upper_bound(start);
    if (next != extents.begin() && endOf(*std::prev(next)) >= start + extent.size) return;
    while (next != extents.end() && endOf(*next) <= start + extent.size) next = extents.erase(next);
    extents.insert_or_assign(next, start, extent);
  }

  static std::optional<Address> find(const Extents& extents, Address address) {
    const auto next = extents.upper_bound(address);
    if (next == extents.begin()) return std::nullopt;
    const auto& [start, extent] = *std::prev(next);
    return address - start < extent.size ? std::optional(extent.expected + (address - start)) : std::nullopt;
  }

  Extents expected_;
  Extents actual_;
  std::size_t count_ = 0;
};

}  // namespace rhizome::runtime
