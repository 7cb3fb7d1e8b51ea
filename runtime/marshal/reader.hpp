// The reader: brings a device's results into the host's objects, for a launch, a mirror and a part of a split launch.
// All that can fail is done while it is being filled in, so that the host is either updated or left as it was.
#pragma once

#include "runtime/marshal/allocation_changes.hpp"
#include "runtime/marshal/device_view.hpp"
#include "runtime/support/page_table.hpp"
#include "runtime/types/control_block.hpp"

namespace rhizome::runtime {

inline constexpr const char* freedThroughResource =
    "the kernel gave it back to one of the host's standard pools, but no std::pmr container with that resource owned "
    "it";

/// Cached bytes of the device, and where they go on the host.
struct HostCopy {
  AddressRange device;
  Address host = 0;
  /// Only the bytes that differ from these are written. Null for memory that has no value yet.
  const std::byte* before = nullptr;
};

struct CountChange {
  Address controlBlock = 0;  ///< On the host.
  Counts change;
  Counts onDevice = {};  ///< After the change.
};

class Reader {
 public:
  explicit Reader(const DeviceView& device) : device_(device) {}

  /// Allocates a host block for each kernel's block that a traversal reached, and works out the host's value for each
  /// pointer in the `regions` that it found. Throws `GraphError`.
  ///
  /// `rankOf` gives the place that a node had on the host among those of its container, and 0 for a new one.
  void relocate(std::span<const Region> regions, const std::function<std::uint64_t(Address node)>& rankOf);
  /// Puts the host's pointers into the cache, or the device's back.
  void swapPointers() noexcept;

  /// Updates the host, and leaves its pointers in the cache. Only the driver can make it fail, and then only large
  /// arrays and packed rows may have changed.
  void apply();

  std::vector<Download> direct;  ///< Large arrays without pointers, straight into the user's memory.
  std::vector<Stream> streams;   ///< Likewise, for what is in several pieces there.
  std::vector<HostCopy> copies;
  std::vector<CountChange> counts;
  Blocks newBlocks;
  AllocationChanges allocations;
  bool changesShape = false;  ///< It changes pointers, or frees blocks.

 private:
  void allocateKernelBlocks(std::span<const Region> regions);
  /// Adds the words that it decides to `seen`.
  void restoreKeyOrders(std::span<const Region> regions, const std::function<std::uint64_t(Address node)>& rankOf,
                        AddressSet& seen);

  const DeviceView& device_;
  std::vector<std::pair<Address, Address>> pointers_;  ///< Where each lies on the device, and its other value.
};

}  // namespace rhizome::runtime
