// The memory that a launch has beyond its graph. It starts small, and a launch that runs out is repeated with more.
#pragma once

#include <optional>
#include <string>

#include "format/arena.hpp"
#include "format/catalog.hpp"
#include "rhizome/device_info.hpp"
#include "rhizome/errors.hpp"
#include "rhizome/options.hpp"
#include "runtime/graph/transfers.hpp"

namespace rhizome::opencl {

/// How much a launch had. The next launch of the same kernel starts from there.
struct Appetite {
  std::uint64_t arenaBytes = 0;
  std::uint64_t outputBytes = 0;
  std::uint64_t stackBytes = 0;  ///< For each item.
};

class Room {
 public:
  /// The room lies from `start`, a multiple of 256, to at most `limit`.
  Room(const format::Program& program, const format::Code& code, const Options& options, std::uint64_t items,
       std::uint64_t start, std::uint64_t limit, const Appetite& earlier);

  [[nodiscard]] const Appetite& sizes() const { return sizes_; }
  /// 0 for a kernel that does not allocate.
  [[nodiscard]] std::uint64_t arenaAddress() const {
    return !program_.allocates ? 0 : arenaElsewhere_ != 0 ? arenaElsewhere_ : start_;
  }
  /// For an arena that outlives the launch, and so takes none of this room.
  void useArenaAt(std::uint64_t address) { arenaElsewhere_ = address; }
  [[nodiscard]] format::ArenaHeader arena() const;
  [[nodiscard]] std::uint64_t outputAddress() const;
  /// Where the group blocks and stacks of a wave start.
  [[nodiscard]] std::uint64_t scratchAddress() const;

  /// Makes more of what a launch ran out of; `wanted` is the fault's first value. If there can be no more, says why.
  std::optional<std::string> grow(format::Reason::Kind lack, std::uint64_t wanted);

 private:
  /// The most that the arena or the output may take, leaving the rest for stacks and the arena's own records.
  [[nodiscard]] std::uint64_t largestPart() const { return (limit_ - std::min(start_, limit_)) / 8 * 7; }

  const format::Program& program_;
  Options options_;
  std::uint64_t items_;
  std::uint64_t start_;
  std::uint64_t limit_;
  Appetite sizes_;
  std::uint64_t arenaElsewhere_ = 0;
};

class TooLarge : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Throws `TooLarge` if `user`, a kernel or a mirror, needs more than the device's largest buffer.
void checkFits(std::string_view user, std::uint64_t bytes, const DeviceInfo& device);

/// Throws `KernelFault` if the fixed frames alone pass the cap on the stack.
void checkLocalsFit(const format::Program& program, const format::Code& code, const Options& options);

std::string printedText(const graph::Outcome& outcome, const Room& room, std::uint64_t printedBytes);
/// Copies that to the standard output.
void print(const graph::Outcome& outcome, const Room& room, std::uint64_t printedBytes);

}  // namespace rhizome::opencl
