// All that a mirror on an OpenCL device knows between calls.
#pragma once

#include "runtime/mirror/arenas.hpp"
#include "runtime/mirror/view.hpp"

namespace rhizome::mirror {

inline constexpr const char* freedOnDevice = "a kernel has freed it in the mirror; pull what owned it first";
inline constexpr const char* changedOnHost =
    "the host has resized or reseated it while a mirror held it; push it, or forget it, first";

struct Store {
  Store(const std::shared_ptr<const graph::Module>& module, opencl::Courier& courier, const DeviceInfo& device);

  [[nodiscard]] const graph::Plans& plans() const { return view.plans(); }

  [[nodiscard]] format::BlockHeader headerOf(Address block);
  void setState(Address block, format::BlockHeader::State state);
  /// Whether a kernel has freed it. The host's copy lives until the next pull.
  [[nodiscard]] bool isFreed(const Resident& resident);
  [[nodiscard]] graph::Counts deviceCounts(const Resident& controlBlock);
  void setDeviceCounts(const Resident& controlBlock, graph::Counts counts);

  /// Removes a resident that nothing on the device points to.
  void discard(Resident& resident);
  /// Gives up its room, and leaves the ledger as it is.
  void vacate(const Resident& resident);

  View view;
  Replica replica;
  Arenas arenas{replica};
  Ledger ledger;
  std::uint64_t watchedFrees = 0;  ///< As `graph::watchedFrees` was when the residents were last checked.
  bool hasDelivered = false;       ///< The call under way is a pull, and has updated the host's objects.
};

/// Statics and types are numbered within one executable or shared library. Throws `Error` for another's.
void requireSameModule(const Store& store, const graph::Subject& subject);

/// The host's memory. It knows the lengths of the arrays that came from the device.
class HostMemory : public graph::Memory {
 public:
  explicit HostMemory(Store& store) : store_(store) {}

  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const graph::Plan& element) const override;
  void reachArray(const graph::Region& pointer, graph::Tracer& tracer) const override;

 protected:
  /// The resident that is this very block, or that holds all of a borrowed region.
  [[nodiscard]] Resident* homeOf(const graph::Region& region) const;

 private:
  Store& store_;
  mutable std::set<const Resident*> reached_;
};

/// The anchors that are sure to be alive on the host, with its addresses. It may have reset the owner of another.
std::vector<graph::Region> anchorsOnHost(Store& store);

/// Records how the host holds a block.
void noteOwner(Ledger& ledger, Resident& resident, graph::Hold hold, Address slot);

}  // namespace rhizome::mirror
