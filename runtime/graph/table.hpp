// A table is a long array of objects that own nothing but rows of plain data, such as a `vector<vector<float>>`.
// Its rows get no regions or segments. They are packed one after another on the device, and each pass finds them
// afresh from the host's objects, on all cores.
#pragma once

#include "runtime/graph/layout.hpp"

namespace rhizome::graph {

/// Host memory from `first` to `last`, inclusive, that something other than an owner leads to.
struct Loan {
  Address first;
  Address last;
};

class Table {
 public:
  static bool suits(const Region& region);

  /// Measures the rows of a region that suits. Gives nothing if one of them is not valid, or meets any of `loans`,
  /// which rise at both ends.
  static std::optional<Table> measure(const Layout& layout, std::uint32_t region, std::span<const Loan> loans);

  [[nodiscard]] std::uint32_t region() const { return region_; }
  /// Whether some rows lie in the objects themselves, as short strings do.
  [[nodiscard]] bool hasInlineRows() const { return hasInlineRows_; }

  /// Together they hold the rows on the host, and perhaps other memory in between. Some may be empty.
  [[nodiscard]] std::span<const Loan> hostRanges() const { return hostRanges_; }

  /// Of the packed rows, on the device.
  [[nodiscard]] Address address() const { return address_; }
  [[nodiscard]] std::uint64_t size() const { return batchStarts_.back(); }
  /// Puts the rows at `address`, a multiple of `alignment`.
  void placeAt(Address address) { address_ = address; }
  static constexpr std::uint64_t alignment = 256;

  /// Copies the objects to `staged`, with the pointers that they will have at `device`.
  void stage(std::byte* staged, Address device) const;
  /// Copy between the host's rows and the packed ones from `offset` on. The objects must be as they were measured.
  void gather(std::uint64_t offset, std::span<std::byte> window) const;
  void scatter(std::uint64_t offset, std::span<const std::byte> window) const;

 private:
  struct Row;

  Table(const Region& objects, std::uint32_t region);

  /// Calls `visit` with each `Row` of a batch of objects. Returns the bytes that they take when packed.
  template <class Visit>
  std::uint64_t forEachRow(std::uint64_t batch, Visit&& visit) const;
  /// Calls `copy(host bytes, offset in the window, size)` for what a window of the packed rows holds.
  template <class Copy>
  void forEachPiece(std::uint64_t offset, std::uint64_t size, Copy&& copy) const;

  Region objects_;
  std::uint32_t region_;
  bool hasInlineRows_ = false;
  Address address_ = 0;
  std::vector<Loan> hostRanges_;            ///< By batch.
  std::vector<std::uint64_t> batchStarts_;  ///< Where each batch's packed rows start, and then where the last end.
};

}  // namespace rhizome::graph
