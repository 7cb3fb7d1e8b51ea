// Compares what some objects own on the device with what they own on the host, and so decides what a pull must make,
// free and count.
#pragma once

#include <set>

#include "runtime/mirror/device_graph.hpp"

namespace rhizome::mirror {

class Reckoning {
 public:
  /// `entries` are the host's. Without them it is for everything, and is always complete. Throws `GraphError`.
  Reckoning(Store& store, std::optional<std::span<const graph::Region>> entries);

  /// Whether the objects can be pulled without any others. If not, the rest is meaningless.
  bool isComplete = true;

  DeviceGraph device;
  graph::Survey reached;                    ///< On the device.
  std::vector<graph::Region> filled;        ///< What kernels have built in vacancies.
  std::set<Resident*> freed;                ///< By a kernel; the host must do the same.
  std::set<Resident*> lost;                 ///< Nothing on the device leads to them any more.
  std::set<Resident*> disowned;             ///< Their owner has released them.
  std::vector<graph::Block> replaced;       ///< Blocks of the host that the device never had.
  std::map<Address, graph::Counts> shares;  ///< The change, by the device address of the control block.

  /// The host's strong count after the pull.
  [[nodiscard]] std::int32_t ownersAfter(Address controlBlock) const;
  /// Whether the host's objects lead to it now.
  [[nodiscard]] bool isOnHost(const Resident& resident) const { return onHost_.meets(resident.onHost()); }

 private:
  void reckonHostBlocks();
  void reckonDeviceBlocks();
  void reckonPointers();
  void reckonShares();
  void trustDeviceCounts(const Resident& controlBlock);
  /// Whether the pull writes there.
  [[nodiscard]] bool isWritten(Address onDevice) const;
  [[nodiscard]] bool isReplaced(Address onHost) const;
  /// Notes that other objects are involved, or refuses if there are no others.
  void conflict(const graph::Region& onDevice, const char* reason);

  Store& store_;
  Ledger& ledger_;
  bool isPartial_;
  graph::Survey host_;
  Intervals onHost_;  ///< What the host's objects reach.
  Intervals ownedOnHost_;
  Intervals goneOnHost_;
  std::set<const Resident*> ownedOnDevice_;
  std::set<const Resident*> reachedOnDevice_;
};

}  // namespace rhizome::mirror
