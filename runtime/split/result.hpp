// One part's delta, examined: what it changed on the host, and which values it used atomically.
#pragma once

#include "runtime/graph/changes.hpp"
#include "runtime/graph/snapshot.hpp"
#include "runtime/split/order.hpp"

namespace rhizome::split {

struct Marked {
  graph::Address host;
  std::uint8_t mark;  ///< As in "format/marks.hpp".
};

/// The host's objects are not changed by making one.
struct Result {
  /// Throws `GraphError`.
  Result(std::shared_ptr<graph::Snapshot> sent, const Order& order, Delta answer);

  std::shared_ptr<graph::Snapshot> snapshot;
  Delta delta;
  graph::Changes changes;  ///< Its flips rise by address.
  std::vector<Marked> marks;
};

/// The order that runs `portion` of a staged snapshot. Only a part that has others beside it need mark.
Order orderFor(const graph::Snapshot& snapshot, const Range& range, opencl::Portion portion, const Options& options,
               bool isAlone);

}  // namespace rhizome::split
