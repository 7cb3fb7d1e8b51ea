#include "runtime/marshal/graph_lock.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "runtime/marshal/snapshot.hpp"

namespace rhizome::runtime {
namespace {

struct LockQueue {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<GraphLock*> locks;  ///< The oldest first.
  std::size_t traversals = 0;
  std::size_t shapeLocks = 0;  ///< Held or wanted. Their graph locks keep them apart from one another.
};

/// It is never destroyed, since a static's destructor may launch.
LockQueue& lockQueue() {
  static auto* const queue = new LockQueue;
  return *queue;
}

thread_local bool holdsLock = false;

/// The reader's side of `ShapeLock`.
class TraversalLock {
 public:
  TraversalLock() {
    std::unique_lock lock(queue_.mutex);
    queue_.changed.wait(lock, [&] { return queue_.shapeLocks == 0; });
    ++queue_.traversals;
  }
  TraversalLock(const TraversalLock&) = delete;
  TraversalLock& operator=(const TraversalLock&) = delete;
  ~TraversalLock() {
    const std::scoped_lock lock(queue_.mutex);
    if (--queue_.traversals == 0) queue_.changed.notify_all();
  }

 private:
  LockQueue& queue_ = lockQueue();
};

/// Whole segments count, since a large one comes back whole. A snapshot that is not staged may write all of them.
GraphLock::Ranges writableMemoryOf(std::span<Snapshot* const> snapshots) {
  GraphLock::Ranges memory;
  for (const Snapshot* snapshot : snapshots) {
    const std::span<const Segment> segments = snapshot->layout().segments();
    for (std::uint32_t index = 0; index < segments.size(); ++index)
      if (segments[index].ownership != Ownership::Constant && snapshot->accesses().writes.mayChange(index))
        memory.push_back(segments[index].bytes());
    for (const PackedRows& rows : snapshot->packedRows())
      if (snapshot->mayChange(rows)) std::ranges::copy(rows.hostRanges(), std::back_inserter(memory));
  }
  std::erase_if(memory, [](AddressRange range) { return range.empty(); });
  return memory;
}

/// Both lists are sorted.
bool overlap(const GraphLock::Ranges& first, const GraphLock::Ranges& second) {
  for (auto one = first.begin(), other = second.begin(); one != first.end() && other != second.end();) {
    if (one->meets(*other)) return true;
    ++(one->end <= other->start ? one : other);
  }
  return false;
}

}  // namespace

GraphLock::~GraphLock() {
  if (!isQueued_) return;
  holdsLock = false;
  LockQueue& queue = lockQueue();
  const std::scoped_lock lock(queue.mutex);
  std::erase(queue.locks, this);
  for (GraphLock* other : queue.locks)
    if (isGranted_ && !other->isGranted_ && overlap(written_, other->used_)) other->isStale_ = true;
  queue.changed.notify_all();
}

void GraphLock::take(const std::function<std::vector<Snapshot*>()>& traverse) {
  std::vector<Snapshot*> snapshots;
  take(
      [&] {
        snapshots = traverse();
        return writableMemoryOf(snapshots);
      },
      [&] {
        for (Snapshot* snapshot : snapshots) snapshot->stage();
        return writableMemoryOf(snapshots);
      });
}

/// What is written is known only after staging, which must not read what another launch is writing. So the lock is
/// first for reading. On a later round it includes the earlier writes, which keeps other readers from starving it.
void GraphLock::take(const std::function<Ranges()>& traverse, const std::function<Ranges()>& stage) {
  if (holdsLock) {
    traverse();
    stage();
    return;
  }
  for (;;) {
    {
      const TraversalLock lock;
      request(used_, traverse());
    }
    if (!awaitGrant()) continue;
    request(written_, stage());
    if (awaitGrant()) return;
  }
}

void GraphLock::request(Ranges& set, Ranges wanted) {
  if (!std::ranges::is_sorted(wanted)) std::ranges::sort(wanted);
  LockQueue& queue = lockQueue();
  const std::scoped_lock lock(queue.mutex);
  if (!isQueued_) queue.locks.push_back(this);
  isQueued_ = holdsLock = true;
  std::swap(set, wanted);
  isGranted_ = false;
  queue.changed.notify_all();
}

bool GraphLock::awaitGrant() {
  LockQueue& queue = lockQueue();
  std::unique_lock lock(queue.mutex);
  const auto isFree = [&] { return !isBlocked(); };
  if (!cancellation_.isPossible())
    queue.changed.wait(lock, isFree);
  else
    while (!queue.changed.wait_for(lock, std::chrono::milliseconds(1), isFree)) cancellation_.check();
  isGranted_ = true;
  return !std::exchange(isStale_, false);
}

bool GraphLock::isBlocked() const {
  bool isOlder = true;
  for (const GraphLock* other : lockQueue().locks) {
    if (other == this)
      isOlder = false;
    else if ((isOlder || other->isGranted_) && (overlap(written_, other->used_) || overlap(other->written_, used_)))
      return true;
  }
  return false;
}

ShapeLock::ShapeLock(bool isNeeded) noexcept : isHeld_(isNeeded) {
  if (!isHeld_) return;
  LockQueue& queue = lockQueue();
  std::unique_lock lock(queue.mutex);
  ++queue.shapeLocks;
  queue.changed.wait(lock, [&] { return queue.traversals == 0; });
}

ShapeLock::~ShapeLock() {
  if (!isHeld_) return;
  LockQueue& queue = lockQueue();
  const std::scoped_lock lock(queue.mutex);
  if (--queue.shapeLocks == 0) queue.changed.notify_all();
}

}  // namespace rhizome::runtime
