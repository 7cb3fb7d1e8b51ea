// Lays out and fills in the shadow memory of one attempt at a sanitized launch ("format/shadow.hpp").
#pragma once

#include "format/shadow.hpp"
#include "runtime/launch/launch.hpp"

namespace rhizome::runtime {

class ShadowMemory {
 public:
  /// How a `Dispatch` has arranged the work-groups.
  struct Groups {
    Extent size;
    Extent count;          ///< In the whole range.
    std::uint64_t inWave;  ///< At most.
  };

  /// It covers the buffer up to `start`, and lies after that. Throws `DeviceError` for a launch of too many items.
  ShadowMemory(const LaunchRequest& request, const format::Code& code, const ScratchLayout& scratch,
               const Groups& groups, Address start);

  [[nodiscard]] Address end() const { return end_; }
  [[nodiscard]] Address layoutAddress() const { return layoutAddress_; }

  /// Its transfers are not the user's data, so `Stats` leaves them out.
  void initialize(DeviceMemory& buffer) const;
  /// Before each later wave, whose groups take over the shared variables of the last.
  void startWave(DeviceMemory& buffer) const;
  /// Before the first wave of each later step.
  void startStep(DeviceMemory& buffer, std::uint64_t stepsBefore) const;

 private:
  void listBlocks(const LaunchRequest& request, const format::Code& code, const ScratchLayout& scratch);
  void chooseCellFields(const LaunchRequest& request, const format::Code& code);
  void sendLayout(DeviceMemory& buffer, std::uint64_t stepsBefore) const;
  void sendMap(DeviceMemory& buffer) const;

  Groups groups_;
  std::vector<KnownBlock> blocks_;  ///< By rising address, so the shared variables come last.
  std::vector<format::ShadowBlock> table_;
  format::ShadowLayout layout_{};
  Address layoutAddress_ = 0;
  AddressRange clocks_;
  AddressRange cells_;  ///< Of `blocks_`. A kernel clears those of the arena as it allocates.
  Address groupCells_ = 0;
  Address end_ = 0;
};

}  // namespace rhizome::runtime
