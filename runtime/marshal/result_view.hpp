// A snapshot's objects as the device has them after the launch.
#pragma once

#include "runtime/marshal/reader.hpp"
#include "runtime/marshal/snapshot.hpp"

namespace rhizome::runtime {

class ResultView final : public DeviceView {
 public:
  /// Downloads, in one request, the buffer's header, the staged segments that may have changed, and each block's
  /// header. `arena` is empty for a kernel that does not allocate.
  ResultView(const Snapshot& snapshot, BufferSource& buffer, AddressRange arena);

  /// A traversal needs this first. It fills in the segments that did not come back, and lists the kernel's blocks.
  void complete();

  [[nodiscard]] format::HeapHeader header() const { return load<format::HeapHeader>(cache_.at(format::headerAddress)); }
  /// Whether a segment may have changed, and is not one of the large arrays that come back directly.
  [[nodiscard]] bool cameBackStaged(std::uint32_t segment) const;
  /// Only a kernel that allocates has block headers.
  [[nodiscard]] format::BlockHeader headerOf(std::uint32_t segment) const;
  [[nodiscard]] bool isFreed(std::uint32_t segment) const;

  [[nodiscard]] bool admit(Region& region) const override;
  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const override;

 private:
  const Snapshot& snapshot_;
  const Placement& placement_;
  AddressRange arena_;
  BufferCache cache_;
};

/// Searches what the kernel changed for objects with pointers in byte storage. `reached` is the traversal of the
/// results, if they needed one. Throws `GraphError`.
void refuseDeviceObjectsInBytes(const Snapshot& snapshot, const ResultView& results, std::span<const Region> reached);

/// Fills in `reader`, and changes nothing on the host. `isShared` says that other results will be read against the same
/// snapshot. Throws `GraphError`, or `PackingRefused` if the kernel changed pointers in a graph with packed rows.
void readBack(Snapshot& snapshot, ResultView& results, Reader& reader, bool isShared);

}  // namespace rhizome::runtime
