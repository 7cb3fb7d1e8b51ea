// An object that one cached launch keeps a copy of, which is brought up to date before each launch. It is not held: the
// host may use its memory for anything in between.
#pragma once

#include "runtime/mirror/upload.hpp"

namespace rhizome::runtime::mirror {

class ParameterBlock {
 public:
  /// The segment has just been sent.
  ParameterBlock(MirrorState& state, const PlacedGraph& graph, std::uint32_t segment);

  [[nodiscard]] Resident& resident() const { return *resident_; }

  /// Whether the host's object at `host` differs from the first only in numbers.
  [[nodiscard]] bool fits(Address host) const;
  /// Takes the numbers of an object that fits. Returns whether the device lacked any.
  bool refresh(Address host);

  /// After a launch: whether it changed anything, and whether that includes a pointer or a length.
  [[nodiscard]] bool hasChanged() const;
  [[nodiscard]] bool hasChangedShape() const;
  /// Gives the host the numbers that it changed.
  void returnNumbers();

 private:
  MirrorBuffer* buffer_;
  Resident* resident_;
  std::vector<AddressRange> shape_;  ///< Its pointers and selectors, by offset.
  std::vector<std::byte> first_;     ///< The host's bytes at the first call.
  std::vector<std::byte> image_;     ///< The device's.
  std::vector<std::byte> next_;      ///< Working space.
};

}  // namespace rhizome::runtime::mirror
