// Cuts a range into work-groups, and the groups into waves. A wave is a box of groups that is enqueued at once; a
// launch has several only when the stacks of all its items would take too much memory.
#pragma once

#include <cstddef>
#include <vector>

#include "format/catalog.hpp"
#include "rhizome/device_info.hpp"
#include "rhizome/range.hpp"

namespace rhizome::runtime {

/// The group that the range asks for, if the device and the kernel allow it, or else a good one. `limit` is the most
/// items that a group of this kernel may have.
Extent chooseGroup(const Range& range, const format::Program& program, const format::Code& code,
                   const DeviceInfo& device, std::size_t limit);

/// One range for each group that `chooseGroup` usually gives, and a long one.
std::vector<Range> typicalRanges(const DeviceInfo& device);

/// Throws `DeviceError` unless they allow `group`.
void checkGroupFits(const Extent& group, const format::Program& program, const DeviceInfo& device, std::size_t limit);

struct Wave {
  Extent firstGroup;
  Extent groups;
};

/// The groups of a launch that one device runs.
struct Portion {
  Extent group;
  std::vector<Wave> boxes;

  /// Counts the surplus items of the last groups too.
  std::size_t itemCount() const;
};

class Waves {
 public:
  /// Covers `groupCount` groups from `first` on with as few waves of at most `maxGroups` as their shape allows.
  Waves(const Extent& groupCount, std::size_t maxGroups, const Extent& first = {});

  std::size_t count() const;
  Wave operator[](std::size_t index) const;
  std::size_t groupsInLargest() const;

 private:
  Extent groupCount_;
  Extent first_;
  Extent shape_{};
};

/// How many groups may run in one wave when each takes `bytesPerGroup` of stack, and there is `room` for stacks.
std::size_t groupsPerWave(const DeviceInfo& device, std::size_t bytesPerGroup, std::size_t room);

/// How many neighbouring items access memory together, and so interleave their stacks. It divides the items of any
/// wave.
std::size_t lanesOf(const DeviceInfo& device, std::size_t groupItems);

/// The most items that a group should have, if each has a stack of this size.
std::size_t itemsPerGroup(std::size_t stackBytes);

}  // namespace rhizome::runtime
