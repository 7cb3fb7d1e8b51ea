// What one kernel reaches on the device, in the form that `summarizeAccesses` reads.
#pragma once

#include "format/heap.hpp"
#include "runtime/marshal/access_summary.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/packing.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {

/// It is valid until a pointer in `shape` changes.
class ReachableGraph final : private SegmentGraph {
 public:
  /// Throws `GraphError` if the kernel would meet a pointer that the device was never given.
  ReachableGraph(MirrorState& state, Packing& packing, const TypeHandle& kernel, Address self);

  [[nodiscard]] std::size_t segmentCount() const override { return segments_.size(); }
  /// All that the kernel could write, if its accesses are unknown.
  [[nodiscard]] const AddressRanges& writable() const { return writable_; }
  [[nodiscard]] bool mayReach(AddressRange part) const;
  /// The memory that has pointers in it.
  [[nodiscard]] const AddressRanges& shape() const { return shape_; }
  /// What its indexed pointers lead into and may leave.
  [[nodiscard]] const std::vector<format::GuardedRange>& guardedRanges() const { return guardedRanges_; }
  /// After a fault: names what is at an address. It is empty for the kernel object, and nothing if the kernel has left
  /// no way there.
  [[nodiscard]] std::optional<std::string> pathTo(Address address, PathEnd wanted) const;
  /// The capacity beyond the elements of the container's block that starts at `block`.
  [[nodiscard]] std::uint64_t spareBytesOf(Address block) const;

  /// How many blocks another traversal would have to look at.
  [[nodiscard]] std::size_t blockCount() const { return segments_.size() + packedElements_; }

  struct Accesses {
    AccessSummary summary;
    AddressRanges writes;  ///< Unless the summary says "anywhere".
    bool writesPointers = true;
  };

  /// It is worked out again only if a value that it depends on has changed. Then `isNew` is set.
  const Accesses& accesses(bool& isNew);

 private:
  struct Segment {
    AddressRange bytes;
    AddressRange allocation;
    bool isPlain = true;
    bool isConst = true;
    Address container = 0;  ///< Of packed rows that are the nodes of one.
    std::uint64_t spareBytes = 0;
  };
  struct Reading {
    AddressRange bytes;
    std::uint64_t value;
  };

  [[nodiscard]] std::optional<Span> segmentAt(Address address) const override;
  [[nodiscard]] std::optional<std::uint64_t> read(std::uint32_t segment, Address address,
                                                  std::uint64_t size) const override;
  bool forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const override;
  [[nodiscard]] std::optional<std::uint32_t> deadEndOf(std::uint32_t segment) const override;

  [[nodiscard]] std::uint64_t valueOf(AddressRange bytes) const;
  void listSegments(const MirrorView& device, std::span<const Region> regions);
  void addRows(const PackedArray& array);
  void noteIndexed(const MirrorView& device, std::span<const Region> regions);
  void noteWritable();

  MirrorState& state_;
  const format::Program& program_;
  Address self_;
  std::vector<Region> roots_;
  std::map<Address, std::string> guardedPaths_;        ///< Of the first few ranges, by their starts.
  std::vector<Segment> segments_;                      ///< By rising address.
  std::vector<std::pair<Address, Address>> pointers_;  ///< Where each is, and its anchor; sorted.
  /// From a holder or its rows, which are one segment, to an address in what their pointers may lead to.
  std::vector<std::pair<AddressRange, Address>> packedLinks_;
  std::size_t packedElements_ = 0;
  bool isComplete_ = true;  ///< Otherwise it may lead to anything that is held.
  std::vector<format::GuardedRange> guardedRanges_;
  AddressRanges writable_;
  AddressRanges shape_;
  std::optional<Accesses> accesses_;
  mutable std::vector<Reading> readings_;
};

}  // namespace rhizome::runtime::mirror
