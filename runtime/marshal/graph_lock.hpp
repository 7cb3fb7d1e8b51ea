// Keeps concurrent launches from losing one another's updates. A launch works on a copy of its objects, so from before
// it copies them until it has written them back, it must be the only one to use what it may write.
//
// Nothing deadlocks, because a launch locks all its ranges at once, holds no device while it waits, and waits only
// for locks that are granted or older than its own.
#pragma once

#include <functional>
#include <vector>

#include "runtime/support/address.hpp"
#include "runtime/support/cancellation.hpp"

namespace rhizome::runtime {

class Snapshot;

/// A readers-writer lock on the segments of one launch. It belongs to the thread that takes it.
class GraphLock {
 public:
  using Ranges = std::vector<AddressRange>;

  GraphLock() = default;
  /// `take` throws `Cancelled` if that falls due while it waits.
  explicit GraphLock(const Cancellation& cancellation) : cancellation_(cancellation) {}
  GraphLock(const GraphLock&) = delete;
  GraphLock& operator=(const GraphLock&) = delete;
  ~GraphLock();

  /// Calls `traverse` for the snapshots of a launch, stages them, and waits until no other launch conflicts with it.
  /// Starts again if another has changed its objects meanwhile. Without an access summary, all but constants count as
  /// written. A thread that holds a lock already, as in `verify`, goes ahead under that one.
  void take(const std::function<std::vector<Snapshot*>()>& traverse);

  /// The same for any memory. `traverse` gives all that is used, and `stage` the part of it that may be written.
  void take(const std::function<Ranges()>& traverse, const std::function<Ranges()>& stage);

 private:
  /// Replaces one of the two sets, and gives up the grant.
  void request(Ranges& set, Ranges wanted);
  /// Returns false if a launch that finished meanwhile may have written to the memory.
  bool awaitGrant();
  [[nodiscard]] bool isBlocked() const;

  const Cancellation& cancellation_ = Cancellation::never();
  Ranges used_;
  Ranges written_;
  bool isQueued_ = false;
  bool isGranted_ = false;
  bool isStale_ = false;
};

/// To be held while changing the host's pointers or freeing its blocks. A traversal follows pointers before it knows
/// what to lock, so this waits for the traversals under way and holds back new ones.
class ShapeLock {
 public:
  /// Does nothing unless `isNeeded`.
  explicit ShapeLock(bool isNeeded) noexcept;
  ShapeLock(const ShapeLock&) = delete;
  ShapeLock& operator=(const ShapeLock&) = delete;
  ~ShapeLock();

 private:
  bool isHeld_;
};

}  // namespace rhizome::runtime
