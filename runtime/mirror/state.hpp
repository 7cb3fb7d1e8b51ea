// All that a mirror knows between calls.
#pragma once

#include "rhizome/errors.hpp"
#include "runtime/mirror/arenas.hpp"
#include "runtime/mirror/host_record.hpp"
#include "runtime/mirror/type_view.hpp"

namespace rhizome::runtime::mirror {

inline constexpr const char* freedOnDevice = "a kernel has freed it in the mirror; pull what owned it first";
inline constexpr const char* changedOnHost =
    "the host has resized or reseated it while a mirror held it; push it, or forget it, first";
inline constexpr const char* changedOnBothSides =
    "both the host and a kernel have changed it; pull it before the host changes it, or push it to keep the host's "
    "value";

/// Both sides have changed one value. Each keeps its own, and the mirror stays usable.
class Conflict : public GraphError {
 public:
  explicit Conflict(const std::string& path, const char* reason = changedOnBothSides);
  explicit Conflict(const GraphError& error) : GraphError(error) {}
};

/// A container that the host reallocated without the results that kernels had left in it.
struct StaleArray {
  std::shared_ptr<const BlockWatch> block;  ///< Where its elements are now.
  std::string path;
};

struct MirrorState {
  MirrorState(const std::shared_ptr<const Module>& module, DeviceContext& context);

  [[nodiscard]] const Plans& plans() const { return view.plans(); }

  [[nodiscard]] format::BlockHeader headerOf(Address block);
  void setState(Address block, format::BlockHeader::State state);
  /// Whether a kernel has freed it. The host's copy lives until the next pull.
  [[nodiscard]] bool isFreed(const Resident& resident);
  [[nodiscard]] Counts deviceCounts(const Resident& controlBlock);
  void setDeviceCounts(const Resident& controlBlock, Counts counts);

  /// Removes a resident that nothing on the device points to.
  void discard(Resident& resident);
  void discardRows(PackedArray& array);
  /// Frees its space on the device, and leaves the residency map as it is.
  void vacate(const Resident& resident);
  /// For SANITIZE: the host has freed what the pointers or containers in `slots`, on the device, led to.
  void noteLostTargets(std::span<const AddressRange> slots);

  DeviceContext& device;
  TypeView view;
  MirrorBuffer buffer;
  Arenas arenas{buffer};
  ResidencyMap residents;
  std::vector<StaleArray> staleArrays;
  std::optional<HostRecord> record;  ///< Only under SANITIZE.
  std::uint64_t freesSeen = 0;       ///< As `watchedFrees` was when the residents were last checked.
  bool hasDelivered = false;         ///< The call under way is a pull, and has updated the host's objects.
};

/// Statics and types are numbered within one executable or shared library. Throws `Error` for another's.
void requireSameModule(const MirrorState& state, const TypeHandle& handle);

/// The host's memory. It knows the lengths of the arrays that came from the device.
class HostMemory : public Memory {
 public:
  explicit HostMemory(MirrorState& state) : state_(state) {}

  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const override;
  [[nodiscard]] std::optional<HeapAllocation> heapBlockAround(Address address) const override;
  void reachArray(const Region& pointer, Tracer& tracer) const override;
  void restart() const override;

 protected:
  /// The resident that is this very block, or that holds all of a borrowed region.
  [[nodiscard]] Resident* homeOf(const Region& region) const;

  MirrorState& state_;

 private:
  mutable ResidentSet reached_;
};

/// The host's memory with each variable as it was last seen, since it may have ended. What is unsent there is empty,
/// and so is any container that has been vacated.
class SeenMemory : public HostMemory {
 public:
  using HostMemory::HostMemory;

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override;
};

/// The roots that are sure to be alive on the host, with its addresses. It may have reset the owner of another.
/// Variables count too, so they must be read through a `SeenMemory`.
std::vector<Region> rootsOnHost(MirrorState& state);

/// Likewise, with what variables own in the place of those variables, and without elements that may have ended.
std::vector<Region> lastingRoots(MirrorState& state);

/// Records how the host holds a block: as `region`, of either side, in the container at its address `slot`.
void noteOwner(ResidencyMap& residents, Resident& resident, const Region& region, Address slot);

/// Asks to be told when the host frees the memory of a resident. `elements` is the array in it, if that is known.
void watchForFree(ResidencyMap& residents, Resident& resident, const Region* elements = nullptr);

}  // namespace rhizome::runtime::mirror
