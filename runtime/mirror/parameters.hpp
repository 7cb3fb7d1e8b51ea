// A kernel object that owns no memory and is not written is only parameters. The mirror does not hold it, but takes its
// numbers afresh at each launch.
#pragma once

#include "rhizome/detail/mirrored.hpp"
#include "runtime/mirror/parameter_block.hpp"

namespace rhizome::runtime::mirror {

/// The regions of the user's kernel objects.
std::vector<std::uint32_t> kernelRegions(detail::MirroredKernel::Form form, std::span<const Region> regions);

/// Makes a held object of one that was only parameters.
void holdParameters(MirrorState& state, Resident& object);

class Parameters {
 public:
  /// Marks the kernel objects of `call` in `graph`, which has just been sent, as parameters if they qualify. `writes`
  /// is what the launch is known to write. Throws `Error` for a temporary that would have to be held, unless it is a
  /// closure.
  Parameters(MirrorState& state, const detail::MirroredKernel& call, const PlacedGraph& graph,
             const AddressRanges& writes);
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;
  ~Parameters();

  /// Whether the kernel object is held instead.
  [[nodiscard]] bool empty() const { return residents_.empty(); }
  /// Whether they can serve another launch. The elements of a `runEach` cannot.
  [[nodiscard]] bool areReusable() const { return areReusable_; }

  /// Whether `call` differs from the first only in numbers.
  [[nodiscard]] bool fit(const detail::MirroredKernel& call) const;
  /// Takes the numbers of a call that fits.
  void refresh(const detail::MirroredKernel& call);
  /// Before a launch. A version that takes all the numbers as arguments has no use for the device's copy.
  void sendNumbersIf(bool areRead);

  /// Before a launch that may write `writes`: notes their bytes, and adds to `wanted` what `holdIfChanged` will read.
  void watch(const detail::MirroredKernel& call, const AddressRanges& writes, AddressRanges& wanted);
  /// Where the translator could not tell, the first write shows that an object must be held after all. Returns whether
  /// it has.
  bool holdIfChanged();

 private:
  void noteShape(const detail::MirroredKernel& call, const PlacedGraph& graph);

  MirrorState& state_;
  std::vector<Resident*> residents_;  ///< The kernel's first, then a `runEach`'s list, then its elements.
  std::size_t firstOfUser_ = 0;       ///< Among those.
  bool areReusable_ = true;
  bool hasNewNumbers_ = false;  ///< The device lacks them.
  std::vector<const Resident*> borrowedBlocks_;

  std::optional<ParameterBlock> kernel_;  ///< Unless it is a list of kernels.
  std::uint64_t offset_ = 0;              ///< Of the kernel in its complete object.
  std::vector<std::byte> list_;
  std::vector<std::byte> watched_;
};

}  // namespace rhizome::runtime::mirror
