// A long array that a mirror holds in compact form. Its rows are a `PackedRows` and not residents, and the members that
// kernels leave out are one pattern and not a range for each element. So all cores can send it and bring it back.
//
// It is only a shorter record of the same state: a lookup that lands in a row makes the `ResidencyMap` unpack it.
#pragma once

#include "runtime/marshal/graph_layout.hpp"
#include "runtime/mirror/buffer.hpp"

namespace rhizome::runtime::mirror {

/// Answers whether host memory touches any of some packed rows. It sorts them on first need.
class RowIndex {
 public:
  explicit RowIndex(const PackedRows& rows);
  [[nodiscard]] bool meets(AddressRange host) const;
  [[nodiscard]] AddressRange hull() const { return hull_; }

 private:
  const PackedRows& rows_;
  AddressRange hull_{~Address{}, 0};
  mutable std::vector<AddressRange> sorted_;
};

class PackedArray : public std::enable_shared_from_this<PackedArray> {
 public:
  /// The elements lie at `device`. Space for the rows is taken from `buffer`.
  PackedArray(PackedRows measured, Address device, std::vector<AddressRange> omittedMembers, MirrorBuffer& buffer);

  [[nodiscard]] AddressRange elements() const { return omitted.array; }

  /// Queues the upload of the host's elements and rows, which must be as they were measured.
  void send(MirrorBuffer& buffer);
  /// Whether the device's elements still have the pointers and lengths that were sent, and its rows their types.
  [[nodiscard]] bool hasKeptItsShape(BufferSource& buffer);
  /// Adds the downloads that bring `written` back, for an array that has kept its shape on both sides.
  void addDownloads(const AddressRanges& written, std::vector<Stream>& streams) const;

  PackedRows rows;
  const RowIndex rowsOnHost{rows};
  AddressRange allocation;     ///< Of the rows, on the device.
  StridedRanges omitted;       ///< On the device.
  bool mayBeReshaped = false;  ///< Something has written to it since its shape was last known.
  bool isUnpacked = false;     ///< Then it no longer describes the mirror.

 private:
  StridedRanges shape_;   ///< The pointers and selectors of the elements, on the device.
  StridedRanges values_;  ///< What comes back: all but pointers and omitted members.
  PooledBytes sent_;
};

}  // namespace rhizome::runtime::mirror
