// Gives each segment of a graph its address on the device.
#pragma once

#include "runtime/graph/layout.hpp"
#include "runtime/graph/module.hpp"

namespace rhizome::graph {

/// The first device address after the program's variables and constants.
Address endOfStatics(const format::Catalog& catalog);

/// Statics keep their fixed addresses. After them come the segments that travel through a staging buffer, and last
/// the large flat ones, which are copied directly.
class Placement {
 public:
  /// With `hasHeaders`, each segment but the statics has room for a `BlockHeader` before it.
  Placement(const format::Catalog& catalog, const Layout& layout, bool hasHeaders);

  static bool isDirect(const Segment& segment);

  [[nodiscard]] Address addressOf(std::uint32_t segment) const { return addresses_[segment]; }
  /// Translates an address in or just past a segment.
  [[nodiscard]] Address toDevice(std::uint32_t segment, Address host) const {
    return addresses_[segment] + (host - layout_.segments()[segment].address);
  }
  [[nodiscard]] Address toHost(std::uint32_t segment, Address device) const {
    return layout_.segments()[segment].address + (device - addresses_[segment]);
  }
  /// Segments by rising device address.
  [[nodiscard]] std::span<const std::uint32_t> order() const { return order_; }
  /// The last of them, which also rise by index.
  [[nodiscard]] std::span<const std::uint32_t> direct() const { return order().subspan(stagedCount_); }
  [[nodiscard]] std::uint64_t headerBytes() const { return headerBytes_; }
  /// The segment that holds a device address, else the one that ends there, else `format::none`.
  [[nodiscard]] std::uint32_t find(Address address) const;
  [[nodiscard]] Address stagedEnd() const { return stagedEnd_; }
  [[nodiscard]] Address end() const { return end_; }

 private:
  void append(std::uint32_t segment, std::uint64_t alignment);

  const Layout& layout_;
  std::uint64_t headerBytes_;
  std::size_t stagedCount_ = 0;
  std::vector<Address> addresses_;
  std::vector<std::uint32_t> order_;
  Address stagedEnd_ = 0;
  Address end_ = 0;
};

}  // namespace rhizome::graph
