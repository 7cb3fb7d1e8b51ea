// Turns the memory around an indexed pointer into regions. An allocation says how large it is, but not which of its
// elements are alive. Those that cannot be objects of the pointer's type travel as bytes.
#pragma once

#include <boost/range/adaptor/map.hpp>
#include <map>

#include "runtime/traverse/probe.hpp"
#include "runtime/traverse/spare_elements.hpp"
#include "runtime/types/allocation.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// Finds regions by address while a traversal is still adding to them. One that lies inside another is dropped.
class RegionIndex {
 public:
  void add(const Region& region) {
    auto next = regions_.upper_bound(region.address);
    if (next != regions_.begin() && std::prev(next)->second.limit() >= region.limit()) return;
    while (next != regions_.end() && next->second.limit() <= region.limit()) next = regions_.erase(next);
    regions_.insert_or_assign(next, region.address, region);
  }

  /// Null if there is none. It lives until the next `add`.
  [[nodiscard]] const Region* holding(Address address) const {
    const auto next = regions_.upper_bound(address);
    return next != regions_.begin() && address < std::prev(next)->second.limit() ? &std::prev(next)->second : nullptr;
  }

  /// Those that have a byte from `start` up to `end`.
  [[nodiscard]] auto overlapping(Address start, Address end) const {
    const Region* const first = holding(start);
    return boost::make_iterator_range(regions_.lower_bound(first ? first->address : start), regions_.lower_bound(end)) |
           boost::adaptors::map_values;
  }

 private:
  std::map<Address, Region> regions_;
};

/// What is known of the elements of an array.
enum class Elements : std::uint8_t {
  Alive,
  Unknown,  ///< Any may be uninitialized or destroyed.
  Mixed,    ///< Other types may lie among them, so only those with valid pointers are taken for objects.
};

class ArrayRegions {
 public:
  /// `borrowed` holds the objects that other pointers are known to lead to.
  ArrayRegions(const Plans& plans, Probe& probe, const RegionIndex& borrowed)
      : plans_(plans), probe_(probe), borrowed_(borrowed) {}

  /// Regions that cover `memory`, each overlapping the next. `pointer` leads into it or to its end.
  [[nodiscard]] std::vector<Region> cover(const Region& pointer, const Allocation& memory, Elements elements);
  /// The objects that `pointer` may step through in `bytes`, which `bytesAround` found.
  [[nodiscard]] std::vector<Region> objectsInBytes(const Region& pointer, const Region& bytes);
  /// The elements that `cover` and `objectsInBytes` did not take for objects.
  [[nodiscard]] std::vector<SpareElements> takeSpareElements() { return std::move(spareElements_); }

 private:
  [[nodiscard]] std::vector<Region> runsOf(const Region& array, Address pointer, Elements elements,
                                           bool mayBeDestroyed);
  [[nodiscard]] bool isTakenForObject(Probe::Finding finding, Elements elements) const;
  /// Whether something of another type is known to lie in it.
  [[nodiscard]] bool isMixed(const Region& array) const;

  const Plans& plans_;
  Probe& probe_;
  const RegionIndex& borrowed_;
  std::vector<SpareElements> spareElements_;
};

/// The array of bytes within `outer` in which the object of `pointer` was built, if there is one.
std::optional<Region> bytesAround(const Region& pointer, const Region& outer);

/// The largest part of `outer` that holds `address` and is plain data, even in a member that `plans` leave out.
std::optional<Region> plainDataAround(const Plans& plans, const Region& outer, Address address);

/// A region of `count` objects that is included by `pointer`: nothing else in the graph leads to it.
Region reachedByIndexing(const Region& pointer, Address start, const Plan& plan, std::uint64_t count);

}  // namespace rhizome::runtime
