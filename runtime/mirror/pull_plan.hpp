// Compares what some objects own on the device with what they own on the host, and so decides what a pull must make,
// free and count.
#pragma once

#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/packing.hpp"

namespace rhizome::runtime::mirror {

class PullPlan {
 public:
  /// `entries` are the host's. Without them it is for everything, and is always complete. Throws `GraphError`.
  PullPlan(MirrorState& state, Packing& packing, std::optional<std::span<const Region>> entries);

  /// Whether the objects can be pulled without any others. If not, the rest is meaningless.
  bool isComplete = true;
  /// The variables among them that the host has changed. If there are any, the rest is meaningless too.
  std::vector<Region> changedVariables;

  MirrorView device;
  Traversal reached;                                 ///< On the device.
  std::vector<std::shared_ptr<PackedArray>> packed;  ///< Among those. They have the same shape on both sides.
  std::vector<Region> filled;                        ///< What kernels have built in spare elements.
  ResidentSet freed;                                 ///< By a kernel; the host must do the same.
  std::vector<Resident*> lost;                       ///< Nothing on the device leads to them any more.
  ResidentSet disowned;                              ///< Their owner has released them.
  std::vector<Block> replaced;                       ///< Blocks of the host that the device never had.
  ShareCounts shares;                                ///< The change, by the device address of the control block.

  /// The host's strong count after the pull.
  [[nodiscard]] std::int32_t ownersAfter(Address controlBlock) const;
  /// Whether the host's objects lead to it now.
  [[nodiscard]] bool isOnHost(const Resident& resident) const { return onHost_.meets(resident.onHost()); }

 private:
  void checkHostBlocks();
  void checkDeviceBlocks();
  void checkPointers();
  void countShareChanges();
  void trustDeviceCounts(const Resident& controlBlock);
  /// Whether the pull writes there.
  [[nodiscard]] bool isWritten(Address onDevice) const;
  [[nodiscard]] bool isReplaced(Address onHost) const;
  /// Notes that other objects are involved, or refuses if there are no others.
  void conflict(const Region& onDevice, const char* reason);

  MirrorState& state_;
  ResidencyMap& residents_;
  bool isPartial_;
  Traversal host_;
  AddressRanges onHost_;  ///< What the host's objects reach.
  AddressRanges ownedOnHost_;
  AddressRanges goneOnHost_;
  ResidentSet ownedOnDevice_;
  ResidentSet reachedOnDevice_;
};

}  // namespace rhizome::runtime::mirror
