// What a device is asked to do for a split launch, and what it answers. Both hold only device addresses, so they mean
// the same in another process of the same program.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/heap.hpp"
#include "rhizome/options.hpp"
#include "rhizome/stats.hpp"
#include "runtime/graph/transfers.hpp"
#include "runtime/opencl/geometry.hpp"

namespace rhizome::split {

using graph::Stretch;

struct Order {
  std::uint32_t version = 0;
  bool isGuarded = false;
  Extent size{};  ///< Of the whole range.
  opencl::Portion portion;
  Options options;
  std::uint64_t self = 0;
  std::vector<std::uint64_t> inputs;
  std::uint64_t end = 0;        ///< Of the graph. The marks follow it.
  std::vector<Stretch> wanted;  ///< What may change, by rising address.
  Stretch marked{};             ///< Its start is a multiple of 8.
};

/// An order, and the bytes that its device starts from.
struct Task {
  Order order;
  std::span<const graph::Upload> uploads;
};

/// A device's buffer after its part, as the difference from the uploads, and from zeros where there were none.
struct Delta {
  std::map<std::uint64_t, std::vector<std::byte>> flips;  ///< Runs of the bits that differ, by address.
  format::FaultRecord fault{};
  std::string printed;
  std::uint64_t arenaAddress = 0;
  std::uint64_t end = 0;  ///< Of the part of the buffer in use.
  Stats stats;
};

}  // namespace rhizome::split
