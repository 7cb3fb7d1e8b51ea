// A holder and its rows, as a mirror holds them in compact form. The rows are a `PackedRows` and not residents, and
// the members that kernels leave out of an array's elements are one pattern and not a range for each. So all cores can
// send them and bring them back. A holder that is no array travels with the object that it lies in, but for its words.
//
// It is only a shorter record of the same state: a lookup that lands in a row makes the `ResidencyMap` unpack it.
#pragma once

#include <map>

#include "runtime/marshal/graph_layout.hpp"
#include "runtime/mirror/buffer.hpp"
#include "runtime/mirror/type_view.hpp"
#include "runtime/support/heap_blocks.hpp"

namespace rhizome::runtime::mirror {

class PackedArray : public std::enable_shared_from_this<PackedArray> {
 public:
  /// The holder lies at `device`. Space for the rows is taken from `buffer`. `view` is the one that they were listed
  /// in.
  PackedArray(PackedRows listed, Address device, const Plans& view, MirrorBuffer& buffer);

  [[nodiscard]] AddressRange holder() const { return rows.holderOnDevice(); }
  /// Simple rows are not watched, and may have been freed.
  [[nodiscard]] bool isWatched() const { return !rows.facts().isSimple; }
  /// Whether `row` holds the elements of a vector or a string, which may move them to another block.
  [[nodiscard]] bool hasElements(const Row& row) const {
    return row.isArrayOfOwner && !row.isBookkeeping && rows.planOf(row).typeId != format::none;
  }
  /// What the view omits from the objects of a row.
  [[nodiscard]] const OmittedOffsets& omittedFrom(const Row& row) const { return omittedFromRows_.at(row.planId); }
  /// Whether a wider view would list the same rows.
  [[nodiscard]] bool isCompleteIn(const Plans& view) const;

  /// Queues the upload of the host's holder and rows, which must be as they were listed.
  void send(MirrorBuffer& buffer);
  /// Keeps what the host has in the rows now, which is what the device has. A variable's blocks are compared with that.
  void noteSeen();
  /// Null if nothing is kept.
  [[nodiscard]] std::shared_ptr<std::byte[]> seenAt(Address device) const;
  /// Whether the device still has the pointers and selectors that were sent.
  [[nodiscard]] bool hasKeptItsShape(BufferSource& buffer);
  /// Adds the downloads that bring `written` back, if the shape has been kept on both sides.
  void addDownloads(const AddressRanges& written, std::vector<Stream>& streams) const;
  /// Moves rows that have kept their shape to where each has a header, and their part of `written` with them.
  void addHeaders(MirrorBuffer& buffer, AddressRanges& written);

  PackedRows rows;
  const std::uint64_t hashOfShape = rows.hashOfShape();  ///< On the host.
  AddressRange allocation;                               ///< Of the rows, on the device.
  StridedRanges omitted;                                 ///< From an array's elements, on the device.
  StridedRanges opaque;                                  ///< The part of that which no kernel can change.
  bool mayBeReshaped = false;         ///< Something has written to it since its shape was last known.
  bool isUnpacked = false;            ///< Then it no longer describes the mirror.
  std::optional<MarkedBlocks> watch;  ///< If its rows are watched.

 private:
  void allocate(Address holder, MirrorBuffer& buffer);
  void sendHolder(MirrorBuffer& buffer);
  void sendCopy(AddressRange device, const std::byte* bytes, MirrorBuffer& buffer);

  const Plans& view_;
  const std::size_t addressKeyedCount_ = view_.program()->addressKeyedTypes.size();
  std::map<std::uint32_t, OmittedOffsets> omittedFromRows_;  ///< By the id of a plan.
  PooledBytes sentHolder_;
  PooledBytes sentRows_;  ///< Only if they have a shape.
  std::shared_ptr<std::byte[]> seen_;
};

}  // namespace rhizome::runtime::mirror
