// One launch's copy of an object graph, laid out in the device's address space (see "format/heap.hpp"). The host's
// objects are only read. `ReadBack` is the way back.
#pragma once

#include <forward_list>
#include <mutex>

#include "format/heap.hpp"
#include "runtime/marshal/access_summary.hpp"
#include "runtime/marshal/graph_layout.hpp"
#include "runtime/marshal/placement.hpp"
#include "runtime/marshal/writer.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {

class Snapshot final : private Writer, private SegmentGraph {
 public:
  /// Finds what `object` and the kernel's variables reach, and gives it addresses. Copies nothing yet. Throws
  /// `GraphError` or `PackingRefused`.
  Snapshot(const TypeHandle& kernel, void* object, Rows rows);

  [[nodiscard]] const Plans& plans() const { return plans_; }
  [[nodiscard]] const Layout& layout() const { return graph_.layout; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] std::span<const PackedRows> packedRows() const { return graph_.packed; }
  [[nodiscard]] std::span<const SpareElements> spareElements() const { return graph_.spareElements; }
  [[nodiscard]] Address deviceAddressOf(std::size_t region) const;
  /// Of the kernel object, which may be a base of the first region.
  [[nodiscard]] Address selfAddress() const { return self_; }
  /// The first address after the graph; a multiple of 256.
  [[nodiscard]] Address end() const;

  /// Whether the launch must run `Program::guarded`.
  [[nodiscard]] bool isGuarded() const { return !guardedRanges_.empty(); }
  /// Names what is at a device address; empty for the kernel object, and nothing outside the graph.
  [[nodiscard]] std::optional<std::string> pathTo(Address device, PathEnd wanted) const;

  /// Copies the small segments with their pointers relocated, and works out what the kernel will do. The rest of the
  /// class needs this first. Throws `GraphError`.
  void stage();
  [[nodiscard]] const AccessSummary& accesses() const { return accesses_; }
  /// For the access summary, all the rows of one holder are one segment, numbered after the real ones.
  [[nodiscard]] std::uint32_t segmentOf(const PackedRows& rows) const {
    return layout().segments().size() + (&rows - graph_.packed.data());
  }
  [[nodiscard]] bool mayChange(const PackedRows& rows) const {
    return !rows.onDevice().empty() && accesses_.writes.mayChange(segmentOf(rows));
  }

  /// Together, all that the device starts from, by rising address. Large arrays and rows come from the user's memory.
  [[nodiscard]] std::span<const Upload> uploads() const { return uploads_; }
  [[nodiscard]] std::span<const Stream> rowUploads() const { return rowUploads_; }
  /// Turns the latter into the former, for a caller that needs them as bytes.
  void stageRows();
  /// The bytes that are sent for some rows. Null if the kernel cannot change their shape, and nobody has asked for
  /// them.
  [[nodiscard]] const std::byte* stagedRowsOf(const PackedRows& rows) const {
    return stagedRows_[&rows - graph_.packed.data()].get();
  }
  /// Spares the upload of bytes that the kernel will overwrite unread. They must lie in one large array to count.
  void skipUpload(AddressRange device);
  [[nodiscard]] std::span<const AddressRange> skipped() const { return skipped_; }

  /// The staged bytes, by device address.
  [[nodiscard]] const std::byte* staged() const { return staged_.get(); }
  /// The same with the host's pointers. They are restored in place, unless other parts of a launch still need them.
  [[nodiscard]] const std::byte* stagedWithHostPointers(bool isShared);

 private:
  /// A graph in the view that suits the targets in it.
  struct ViewedGraph {
    const Plans& plans;
    GraphLayout graph;
  };

  static ViewedGraph findGraph(const TypeHandle& kernel, void* object, Rows rows);
  Snapshot(const TypeHandle& kernel, void* object, ViewedGraph found);

  [[nodiscard]] std::uint64_t shiftOf(std::uint32_t segment) const override { return placement_.shiftOf(segment); }
  [[nodiscard]] std::byte* bytesFor(AddressRange copy) override;
  bool sendDirectly(const Segment& segment, const Upload& upload) override;
  void writePointer(const Pointer& /*pointer*/, Address word, Address value) override { store(&staged_[word], value); }
  /// Puts the containers that are keyed by address in the order of the device's addresses.
  void relinkKeyedContainers();
  void stageSegment(std::uint32_t index);
  /// A long packed array is staged only if it may change. Otherwise it is relocated as it is sent.
  static bool isLongArray(const Region& region) {
    return region.isPacked && region.ownership != Ownership::Inline && region.size() >= directBytes;
  }
  void stageLongArray(const PackedRows& rows);
  void stageRows(const PackedRows& rows);
  [[nodiscard]] std::span<const PackedRows> packedIn(AddressRange host) const;

  [[nodiscard]] std::size_t segmentCount() const override { return layout().segments().size() + graph_.packed.size(); }
  [[nodiscard]] std::optional<Span> segmentAt(Address address) const override;
  [[nodiscard]] std::optional<std::uint64_t> read(std::uint32_t segment, Address address,
                                                  std::uint64_t size) const override;
  bool forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const override;
  [[nodiscard]] std::optional<std::uint32_t> deadEndOf(std::uint32_t segment) const override;

  std::shared_ptr<const Module> module_;
  const Plans& plans_;
  GraphLayout graph_;
  Placement placement_;
  Address self_;
  std::vector<format::GuardedRange> guardedRanges_;  ///< They follow the placement on the device.
  AccessSummary accesses_;

  PooledBytes staged_;
  std::vector<std::pair<Address, std::uint64_t>> relinked_;  ///< Device addresses, with the host's values.
  std::vector<Upload> uploads_;
  std::vector<Stream> rowUploads_;
  std::vector<AddressRange> skipped_;
  std::forward_list<format::BlockHeader> directHeaders_;
  std::vector<PooledBytes> stagedRows_;
  std::mutex restoring_;
  PooledBytes restored_;
};

}  // namespace rhizome::runtime
