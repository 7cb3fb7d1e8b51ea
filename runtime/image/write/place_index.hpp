// Finds the place of an address among the regions that have been written.
#pragma once

#include <map>
#include <unordered_map>

#include "runtime/image/places.hpp"
#include "runtime/image/write/part.hpp"

namespace rhizome::runtime::image {

class PlaceIndex {
 public:
  /// The regions are numbered in this order, and must outlive the index.
  explicit PlaceIndex(std::vector<const Elements*> regions);

  [[nodiscard]] std::optional<Place> find(Address address, const Wanted& wanted,
                                          std::initializer_list<PlaceKind> kinds) const;
  [[nodiscard]] std::optional<Place> findIterator(const Codec& iterator, Address at) const;
  /// The end of the last array that lies between `start` and `address`, for a pointer into its spare capacity.
  [[nodiscard]] std::optional<Place> findEndBefore(Address start, Address address, const Wanted& wanted) const;

 private:
  /// Elements of a region that are side by side.
  struct Entry {
    Address start = 0;
    Address end = 0;
    std::uint64_t firstIndex = 0;
    std::uint32_t region = 0;
    std::uint32_t enclosing = format::none;
  };
  using Entries = boost::container::small_vector<const Entry*, 8>;

  void add(std::uint32_t region);
  /// Those that hold `address` or end there, the innermost first.
  [[nodiscard]] Entries around(Address address) const;
  [[nodiscard]] std::optional<Place> findInDeque(const Codec& iterator, Address at) const;

  std::vector<const Elements*> regions_;
  PooledVector<Entry> entries_;  ///< By rising start, and the outer first.
  std::unordered_map<Address, std::uint32_t> headers_;
  std::map<Address, std::uint32_t> deques_;  ///< By the first entry of their maps.
};

}  // namespace rhizome::runtime::image
