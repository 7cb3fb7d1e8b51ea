// What one part of a split launch would do to the host's objects. It is held back until all parts can be compared.
#pragma once

#include <memory_resource>

#include "runtime/marshal/reader.hpp"
#include "runtime/marshal/snapshot.hpp"
#include "runtime/split/part_request.hpp"

namespace rhizome::runtime::split {

struct Patch {
  Address host;
  std::span<std::byte> bytes;

  [[nodiscard]] Address end() const { return host + bytes.size(); }
};

/// A value that the part used atomically.
struct Marked {
  Address host;
  std::uint8_t mark;  ///< As in "format/marks.hpp".
};

/// Its addresses are the host's, since each piece of a batch has its own layout on the device.
class Result {
 public:
  /// Changes nothing on the host. Throws as `readBack` does.
  Result(std::shared_ptr<Snapshot> sent, const PartRequest& request, Delta answer);

  std::shared_ptr<Snapshot> snapshot;
  std::vector<Patch> flips;          ///< The bits that differ from the host's, by rising address. None overlap.
  std::vector<AddressRange> zeroed;  ///< There the flips are from zeros instead.
  std::vector<Patch> fresh;          ///< New contents for what was spare capacity.
  std::vector<Marked> marks;
  // As in `Reader`.
  std::vector<CountChange> counts;
  std::vector<AllocationChanges::Entry> freed;
  std::vector<AllocationChanges::Entry> unowned;
  Blocks newBlocks;  ///< Filled in already, though nothing points to them yet.
  bool changesShape = false;

 private:
  std::span<std::byte> allocate(std::size_t size) {
    return {static_cast<std::byte*>(storage_.allocate(size, 1)), size};
  }
  void addCopy(const HostCopy& copy, const DeviceView& device);
  void addDirect(const Download& array, BufferSource& buffer);
  void addMarks(const PartRequest& request);

  Delta delta_;
  std::pmr::monotonic_buffer_resource storage_;
};

}  // namespace rhizome::runtime::split
