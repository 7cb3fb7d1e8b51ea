// One attempt at a launch: its work-groups, where their stacks lie, the kernel's arguments, and the waves.
#pragma once

#include "runtime/launch/shadow_memory.hpp"
#include "runtime/launch/stopper.hpp"
#include "runtime/launch/variant.hpp"

namespace rhizome::runtime {

class Dispatch {
 public:
  /// Throws `DeviceError` if the device cannot run groups of the size that was asked for.
  Dispatch(const LaunchRequest& request, const Variant& variant, CompiledKernel& compiled, const DeviceInfo& device,
           const ScratchLayout& scratch, Stopper& stopper);

  [[nodiscard]] const Extent& group() const { return group_; }
  /// For a sanitized launch, once the scratch memory is settled.
  void addShadowMemory();
  /// The first address after the stacks, the item heaps and the shadow memory.
  [[nodiscard]] Address end() const;
  /// Whether the item heaps keep to the cap on allocations and to the buffer, and do not need too many waves.
  [[nodiscard]] bool doItemHeapsFit(const DeviceInfo& device) const;

  /// Enqueues every item, or stops between waves once one has failed or the launch is cancelled. Returns
  /// whether it enqueued all.
  [[nodiscard]] bool start(DeviceBuffer& buffer) const;

 private:
  /// The whole range, a box of a split launch's part, or a step.
  struct Box {
    Waves waves;
    std::uint64_t step;
    std::uint64_t stepsBefore;
  };

  [[nodiscard]] Address itemHeapsAddress() const;
  [[nodiscard]] KernelArgument valueOf(const format::Argument& argument, const Wave& wave, std::uint64_t step) const;

  const LaunchRequest& request_;
  const Variant& variant_;
  CompiledKernel& compiled_;
  const ScratchLayout& scratch_;
  Stopper& stopper_;
  std::uint64_t stackBytes_;
  std::uint64_t lanes_ = 1;
  std::uint64_t itemHeapBytes_;
  std::uint64_t itemHeapLanes_ = 1;
  Extent group_{};
  Extent groupCount_{};
  std::vector<Box> boxes_;
  std::size_t mostGroups_ = 0;  ///< In one wave.
  Address stacksAddress_ = 0;
  format::HostStreamWords hostStreams_{};
  std::optional<ShadowMemory> shadow_;
};

}  // namespace rhizome::runtime
