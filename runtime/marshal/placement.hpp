// Gives each segment of a graph its address on the device.
#pragma once

#include "format/heap.hpp"
#include "runtime/marshal/address_map.hpp"
#include "runtime/marshal/packed_rows.hpp"
#include "runtime/traverse/layout.hpp"

namespace rhizome::runtime {

/// The first device address after the program's variables and constants.
Address endOfStatics(const format::Catalog& catalog);

/// Whether a segment is all of a heap block, a variable or a kernel object.
bool isWholeAllocation(const Segment& segment);

/// Statics keep their fixed addresses. After them come the segments that travel through a staging buffer, then the
/// large flat ones, which are copied directly, and last the packed rows.
class Placement final : public AddressMap {
 public:
  /// With `hasHeaders`, each segment but the statics has room for a `BlockHeader` before it.
  Placement(const format::Catalog& catalog, const Layout& layout, std::span<PackedRows> packed, bool hasHeaders);

  static bool isDirect(const Segment& segment);

  [[nodiscard]] Address addressOf(std::uint32_t segment) const { return addresses_[segment]; }
  /// Added to a host address in or just past a segment, this gives the device's.
  [[nodiscard]] std::uint64_t shiftOf(std::uint32_t segment) const {
    return addresses_[segment] - layout_.segments()[segment].address;
  }
  /// Segments by rising device address.
  [[nodiscard]] std::span<const std::uint32_t> order() const { return order_; }
  [[nodiscard]] std::uint64_t headerBytes() const { return headerBytes_; }
  /// The segment that holds a device address, else the one that ends there, else `format::none`.
  [[nodiscard]] std::uint32_t find(Address address) const;
  [[nodiscard]] std::optional<Mapping> mappingAt(Address device) const override;
  /// The segments that an indexed pointer may leave, because they are not known to be a whole allocation. The kernel
  /// must check each access there. `unbounded` is as in `Traversal`.
  [[nodiscard]] std::vector<format::GuardedRange> guardedRanges(std::span<const Address> unbounded) const;
  [[nodiscard]] Address stagedEnd() const { return stagedEnd_; }
  [[nodiscard]] Address end() const { return end_; }

 private:
  /// For a pointer from packed rows to the rest of the graph.
  [[nodiscard]] std::optional<std::uint64_t> shiftAt(Address anchor) const;
  void append(std::uint32_t segment, std::uint64_t alignment);

  const Layout& layout_;
  std::span<const PackedRows> packed_;
  std::uint64_t headerBytes_;
  std::vector<Address> addresses_;
  std::vector<std::uint32_t> order_;
  Address stagedEnd_ = 0;
  Address end_ = 0;
};

}  // namespace rhizome::runtime
