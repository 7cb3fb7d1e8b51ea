// Scratch memory is what a launch needs beyond its graph: an arena for `new`, space for printed text, item heaps and
// stacks. It starts small, and a launch that runs out is repeated with more.
#pragma once

#include <optional>
#include <string>

#include "format/arena.hpp"
#include "format/catalog.hpp"
#include "rhizome/device_info.hpp"
#include "rhizome/errors.hpp"
#include "rhizome/options.hpp"
#include "runtime/support/address.hpp"

namespace rhizome::runtime {

struct ScratchSizes {
  std::uint64_t arenaBytes = 0;
  std::uint64_t outputBytes = 0;
  std::uint64_t stackBytes = 0;     ///< For each item, like the next.
  std::uint64_t itemHeapBytes = 0;  ///< In the buffer. 0 if the heap is private.
};

class ScratchLayout {
 public:
  /// It lies within `space`, whose start is a multiple of 256. No size is less than in `earlier`, caps allowing.
  ScratchLayout(const format::Program& program, const format::Code& code, const Options& options, std::uint64_t items,
                AddressRange space, const ScratchSizes& earlier, std::uint64_t workingBytes = 0,
                DeviceType device = DeviceType::Gpu);

  [[nodiscard]] const ScratchSizes& sizes() const { return sizes_; }
  /// How many items an arena should spread over its free lists.
  [[nodiscard]] std::uint64_t contendingItems() const { return contendingItems_; }
  /// Lets the arena take the place of the item heaps, when they would be too large.
  void giveUpItemHeaps();
  [[nodiscard]] bool hasGivenUpItemHeaps() const { return hasGivenUpItemHeaps_; }
  /// 0 for a launch that needs no arena.
  [[nodiscard]] Address arenaAddress() const { return ownArena().empty() ? arenaElsewhere_ : space_.start; }
  [[nodiscard]] AddressRange ownArena() const;
  /// The same, unless it holds only blocks that stay with their items.
  [[nodiscard]] AddressRange resultArena() const { return program_.allocates ? ownArena() : AddressRange{}; }
  [[nodiscard]] format::ArenaHeader arenaHeader() const;
  /// For an arena that outlives the launch. The rest of the scratch memory then lies from `start` on. `all` spans it
  /// and the earlier arenas, whose freed blocks it may give out again.
  void useArenaAt(Address arena, Address start, AddressRange all);
  /// Where the blocks lie that a kernel allocates and that may not stay with their work-item.
  [[nodiscard]] AddressRange sharedArenas() const { return arenaElsewhere_ != 0 ? allArenas_ : resultArena(); }
  [[nodiscard]] Address outputAddress() const { return ownArena().end; }
  /// For a launch in steps.
  [[nodiscard]] Address workingAddress() const;
  /// For a kernel that needs a `format::Environment`.
  [[nodiscard]] Address environmentAddress() const { return workingAddress() + workingBytes_; }
  /// Where the group blocks and stacks of a wave start.
  [[nodiscard]] Address waveAddress() const;

  /// Enlarges what a launch ran out of; `wanted` is the fault's first value. If there can be no more, says why.
  std::optional<std::string> grow(format::Reason::Kind lack, std::uint64_t wanted);

 private:
  void sizeArena();
  /// The most that the arena or the output may take, leaving the rest for stacks and the arena's own records.
  [[nodiscard]] std::uint64_t largestPart() const;

  const format::Program& program_;
  Options options_;
  std::uint64_t items_;
  std::uint64_t contendingItems_;
  AddressRange space_;
  std::uint64_t workingBytes_;
  ScratchSizes sizes_;
  Address arenaElsewhere_ = 0;
  AddressRange allArenas_;
  bool hasGivenUpItemHeaps_ = false;
};

class TooLarge : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Throws `TooLarge` if `user`, a kernel or a mirror, needs more than the device's largest buffer.
void checkFits(std::string_view user, std::uint64_t bytes, const DeviceInfo& device);

}  // namespace rhizome::runtime
