// A mirror's objects as the device has them now. Only what a traversal looks at is downloaded.
#pragma once

#include "runtime/marshal/device_view.hpp"
#include "runtime/mirror/state.hpp"
#include "runtime/support/page_table.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime::mirror {

/// Orphans count among the blocks that kernels allocated, since the host has no copy of either.
class MirrorView : public DeviceView {
 public:
  using Packs = std::function<bool(const Region&)>;

  explicit MirrorView(MirrorState& state) : DeviceView(state.plans(), state.residents, state.buffer), state_(state) {}

  /// `packs` stands in for `Memory::hasPacked`.
  [[nodiscard]] Traversal traverse(std::span<const Region> roots, Packs packs, Follow follow = Follow::KnownArrays);

  /// Those that indexed pointers lead into.
  [[nodiscard]] const ResidentSet& indexedResidents() const { return indexed_; }
  /// The first region that was not followed because its slot is unsent.
  [[nodiscard]] const std::optional<Region>& firstBlocked() const { return blocked_; }
  /// The objects that kernels have built in the spare elements of `resident`.
  [[nodiscard]] std::vector<Region> filledElementsOf(const Resident& resident) const;

  [[nodiscard]] KernelBlock* kernelBlockAt(Address address) const override;
  [[nodiscard]] bool admit(Region& region) const override;
  [[nodiscard]] bool hasPacked(const Region& holder) const override { return packs_ && packs_(holder); }
  [[nodiscard]] std::optional<HeapAllocation> heapBlockAround(Address address) const override;
  void reachArray(const Region& pointer, Tracer& tracer) const override;

 private:
  [[nodiscard]] bool widen(Region& pointer, Resident& resident) const;

  MirrorState& state_;
  Packs packs_;
  mutable bool hasListedArenas_ = false;
  mutable AddressSet widened_;
  mutable AddressSet arrays_;
  mutable ResidentSet indexed_;
  mutable std::optional<Region> blocked_;
};

/// A held region of the host, as a root of a traversal on the device.
Region onDevice(ResidencyMap& residents, Region region);

}  // namespace rhizome::runtime::mirror
