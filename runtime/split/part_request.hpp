// What a device is asked to do for a split launch, and what it answers. Both hold only device addresses, so they mean
// the same in another process of the same program.
#pragma once

#include <map>

#include "runtime/launch/launch.hpp"

namespace rhizome::runtime::split {

struct PartRequest {
  std::uint32_t version = 0;
  bool isGuarded = false;
  Extent size{};  ///< Of the whole range.
  Portion portion;
  Options options;
  Address self = 0;
  std::vector<std::uint64_t> inputs;
  std::vector<AddressRange> arrays;
  std::vector<KnownBlock> blocks;
  Address end = 0;                   ///< Of the graph. The marks follow it.
  std::vector<AddressRange> zeroed;  ///< What is not uploaded, because the launch as a whole overwrites it.
  std::vector<AddressRange> wanted;  ///< What may change, by rising address.
  AddressRange marked{};             ///< Its start is a multiple of 8.
  format::HostStreamWords hostStreams{};
  format::Environment environment{};
  std::chrono::nanoseconds elapsed{};  ///< Of the timeout.
};

/// A request, and the bytes that its device starts from.
struct Task {
  PartRequest request;
  std::span<const Upload> uploads;
  std::function<bool()> isStopRequested = {};  ///< In a process that lacks the stop token.
};

/// A device's buffer after its part, as the difference from the uploads, and from zeros where there were none.
struct Delta {
  std::map<Address, std::vector<std::byte>> flips;  ///< Runs of the bits that differ, by address.
  Completion completion;
  Stats stats;
};

/// Runs a task on a device of this process, and touches none of the host's objects. A work-item's failure is in the
/// result, and so is a stop. Otherwise it throws as `launch` does.
Delta launchPart(const Device& handle, const TypeHandle& kernel, const Task& task);

}  // namespace rhizome::runtime::split
