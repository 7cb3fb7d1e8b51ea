// Works out what one launch may write. The translator lists the kernel's accesses as paths of pointers from its object
// ("format/effects.hpp"), and this follows them through the objects at hand.
//
// If a path leads to an unknown value or out of its segment, or a write may change it, nothing is known: the
// general version runs, and all that it reaches may have changed.
#pragma once

#include <functional>
#include <optional>

#include "format/catalog.hpp"
#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// A graph as the device holds it when a launch starts. Addresses are the device's.
class SegmentGraph {
 public:
  struct Span {
    std::uint32_t segment = format::none;
    Address address = 0;
    std::uint64_t size = 0;
  };

  virtual ~SegmentGraph() = default;

  [[nodiscard]] virtual std::size_t segmentCount() const = 0;
  /// The segment that holds `address`, else the one that ends there.
  [[nodiscard]] virtual std::optional<Span> segmentAt(Address address) const = 0;
  /// Up to eight bytes within `segment`; nothing if only the device knows them.
  [[nodiscard]] virtual std::optional<std::uint64_t> read(std::uint32_t segment, Address address,
                                                          std::uint64_t size) const = 0;
  /// Names the segments that the pointers in `part` lead into, or those in the whole segment if its size is 0. Returns
  /// false if only the device knows them.
  virtual bool forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const = 0;
  /// For the nodes of a container: the segment with the container itself, which `forEachTarget` leaves out. They point
  /// back to its links, but no other pointer there is reached that way.
  [[nodiscard]] virtual std::optional<std::uint32_t> deadEndOf(std::uint32_t /*segment*/) const { return std::nullopt; }
};

/// What a launch may change.
struct Writes {
  enum class Change : std::uint8_t { None, Numbers, Anything };

  struct Range {
    SegmentGraph::Span span;
    Change change;
  };

  bool isAnywhere = true;      ///< In all that the kernel reaches. Then the next two are empty.
  std::vector<Range> parts;    ///< Of segments.
  std::vector<Change> wholes;  ///< By segment.
  std::vector<bool> storage;   ///< By segment: whether `format::StorageUse` means it. Empty if it may mean any.

  [[nodiscard]] bool mayHoldObjects(std::uint32_t segment) const { return storage.empty() || storage[segment]; }
  [[nodiscard]] bool mayChange(std::uint32_t segment, Change least = Change::Numbers) const;
  [[nodiscard]] bool mayChangePointers(std::uint32_t segment) const { return mayChange(segment, Change::Anything); }
};

struct AccessSummary {
  Writes writes;
  /// Whether `Premise::NoOverlap` holds. Only then are there inputs.
  bool hasNoOverlap = false;
  std::vector<std::uint64_t> inputs;
  std::vector<AddressRange> arrays = {};  ///< The elements of each of the kernel's `format::DerivedArray`s.
};

AccessSummary summarizeAccesses(const format::Catalog& catalog, const format::Program& program,
                                const SegmentGraph& graph, Address self);

}  // namespace rhizome::runtime
