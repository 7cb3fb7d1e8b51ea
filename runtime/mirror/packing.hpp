// Decides where a mirror's traversals may stop at a packed array, and repeats them if that turns out to be wrong.
#pragma once

#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// It serves one examination, and remembers the packed arrays that this has relied on. Regions are in the mirror's
/// view.
class Packing {
 public:
  Packing(MirrorState& state, Rows rows);

  /// Whether a holder on the host could be sent in packed form, as far as can be told before its rows are listed.
  [[nodiscard]] bool suits(const Region& onHost) const;
  /// Throws `PackingRefused` unless the mirror can hold these rows in packed form. It starts to watch them.
  void accept(const PackedRows& rows) const;

  /// Whether a region is the holder of a packed array. The host may have changed it since.
  bool relyOnHeld(const Region& onHost);
  /// Whether it is one that has kept its shape on the device.
  bool relyOnIntact(const Region& onDevice);
  /// Whether it is one that has kept its shape on both sides. `holder` has the bytes of the host's, or a copy.
  bool relyOnSynced(const Region& onHost, const std::byte* holder);

  [[nodiscard]] std::span<const std::shared_ptr<PackedArray>> reliedOn() const { return reliedOn_; }

 private:
  [[nodiscard]] bool describes(const PackedArray* array, const Region& region) const;
  bool isIntact(PackedArray& array);
  bool relyOn(PackedArray& array);

  MirrorState& state_;
  Rows rows_;
  std::vector<std::shared_ptr<PackedArray>> reliedOn_;
};

/// The bytes of the regions at which a traversal stopped. The pointers there lead only to rows, or back there.
AddressRanges holdersAmong(std::span<const Region> regions);

/// Calls `examine`, which must be safe to repeat, until all the packed arrays that it relied on are still packed.
void withPacking(MirrorState& state, const std::function<void(Packing&)>& examine);

}  // namespace rhizome::runtime::mirror
