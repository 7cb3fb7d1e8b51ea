// Decides where a mirror's traversals may stop at a packed array, and repeats them if that turns out to be wrong.
#pragma once

#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// It serves one examination, and remembers the packed arrays that this has relied on. Regions are in the mirror's
/// view.
class Packing {
 public:
  Packing(MirrorState& state, Rows rows);

  /// Whether a host array could be sent in packed form.
  [[nodiscard]] bool suits(const Region& onHost) const;

  /// Whether a region is a packed array. The host may have changed its elements since.
  bool relyOnHeld(const Region& onHost);
  /// Whether it is one that has kept its shape on the device.
  bool relyOnIntact(const Region& onDevice);
  /// Whether it is one that has kept its shape on both sides.
  bool relyOnSynced(const Region& onHost);

  [[nodiscard]] std::span<const std::shared_ptr<PackedArray>> reliedOn() const { return reliedOn_; }

 private:
  [[nodiscard]] bool describes(const PackedArray* array, const Region& region) const;
  bool isIntact(PackedArray& array);
  bool relyOn(PackedArray& array);

  MirrorState& state_;
  bool isAllowed_;
  std::vector<std::shared_ptr<PackedArray>> reliedOn_;
};

/// Calls `examine`, which must be safe to repeat, until all the packed arrays that it relied on are still packed.
void withPacking(MirrorState& state, const std::function<void(Packing&)>& examine);

}  // namespace rhizome::runtime::mirror
