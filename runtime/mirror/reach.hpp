// What one kernel reaches on the device, in the form that a forecast of its launch asks for.
#pragma once

#include "format/heap.hpp"
#include "runtime/graph/effects.hpp"
#include "runtime/mirror/device_graph.hpp"

namespace rhizome::mirror {

/// It holds until a pointer in `shape` changes.
class Reach final : private graph::Residents {
 public:
  /// Throws `GraphError` if the kernel would meet a pointer that the device was never given.
  Reach(Store& store, const graph::Subject& kernel, Address self);

  [[nodiscard]] std::size_t segmentCount() const override { return segments_.size(); }
  /// All that the kernel could write, for want of a forecast.
  [[nodiscard]] const Intervals& writable() const { return writable_; }
  /// The memory that has pointers in it.
  [[nodiscard]] const Intervals& shape() const { return shape_; }
  /// What its indexed pointers lead into and may leave.
  [[nodiscard]] const std::vector<format::GuardedRange>& guardedRanges() const { return guardedRanges_; }
  /// Names the pointer that led into a guarded range when the kernel's graph was walked; empty for the kernel object.
  [[nodiscard]] std::optional<std::string> pathTo(Address guarded) const;

  struct Outlook {
    graph::Forecast forecast;
    Intervals writes;  ///< Unless the forecast says "anywhere".
    bool writesPointers = true;
  };

  /// It is worked out again only if a value that it depends on has changed. Then `isNew` is set.
  const Outlook& outlook(bool& isNew);

 private:
  struct Segment {
    Interval bytes;
    Interval room;
    bool isPlain = true;
    bool isConst = true;
  };
  struct Reading {
    Interval bytes;
    std::uint64_t value;
  };

  [[nodiscard]] std::optional<Span> segmentAt(Address address) const override;
  [[nodiscard]] std::optional<std::uint64_t> read(std::uint32_t segment, Address address,
                                                  std::uint64_t size) const override;
  bool forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const override;

  [[nodiscard]] std::uint64_t valueOf(Interval bytes) const;
  void noteIndexed(const DeviceGraph& device, std::span<const graph::Region> regions);
  void noteWritable();

  Store& store_;
  const format::Program& program_;
  Address self_;
  std::map<Address, std::string> guardedPaths_;        ///< Of the first few ranges, by their starts.
  std::vector<Segment> segments_;                      ///< By rising address.
  std::vector<std::pair<Address, Address>> pointers_;  ///< Where each is, and its anchor; sorted.
  bool isComplete_ = true;                             ///< Otherwise it may lead to anything that is held.
  std::vector<format::GuardedRange> guardedRanges_;
  Intervals writable_;
  Intervals shape_;
  std::optional<Outlook> outlook_;
  mutable std::vector<Reading> readings_;
};

}  // namespace rhizome::mirror
