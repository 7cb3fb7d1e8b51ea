#include "runtime/graph/claim.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "runtime/graph/snapshot.hpp"
#include "runtime/graph/staged_residents.hpp"

namespace rhizome::graph {
namespace {

struct ClaimQueue {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Claim*> claims;  ///< The oldest first.
  std::size_t surveys = 0;
  std::size_t shapeLocks = 0;  ///< Held or wanted. Their claims keep them apart from one another.
};

/// It is never destroyed, since a static's destructor may launch.
ClaimQueue& claimQueue() {
  static auto* const queue = new ClaimQueue;
  return *queue;
}

thread_local bool hasClaim = false;

/// The reader's side of `ShapeLock`.
class SurveyLock {
 public:
  SurveyLock() {
    std::unique_lock lock(queue_.mutex);
    queue_.changed.wait(lock, [&] { return queue_.shapeLocks == 0; });
    ++queue_.surveys;
  }
  SurveyLock(const SurveyLock&) = delete;
  SurveyLock& operator=(const SurveyLock&) = delete;
  ~SurveyLock() {
    const std::scoped_lock lock(queue_.mutex);
    if (--queue_.surveys == 0) queue_.changed.notify_all();
  }

 private:
  ClaimQueue& queue_ = claimQueue();
};

/// Whole segments count, since a large one comes back whole. A snapshot that is not staged may write all of them.
AddressRanges writableMemoryOf(std::span<Snapshot* const> snapshots) {
  AddressRanges memory;
  for (const Snapshot* snapshot : snapshots) {
    const Staging& staging = snapshot->staging();
    const Writes& writes = snapshot->forecast().writes;
    const std::span<const Segment> segments = staging.layout().segments();
    for (std::uint32_t index = 0; index < segments.size(); ++index)
      if (segments[index].hold != Hold::Constant && writes.mayChange(index))
        memory.add(segments[index].address, segments[index].end());
    for (const Table& table : staging.tables())
      if (writes.mayChange(StagedResidents(staging).segmentOfRows(table)))
        for (const Loan& rows : table.hostRanges()) memory.add(rows.first, rows.last + 1);
  }
  return memory;
}

}  // namespace

void AddressRanges::add(Address start, Address end) {
  if (start < end) ranges_.emplace_back(start, end);
}

void AddressRanges::sort() {
  if (!std::ranges::is_sorted(ranges_)) std::ranges::sort(ranges_);
}

bool AddressRanges::meets(const AddressRanges& other) const {
  auto own = ranges_.begin();
  auto theirs = other.ranges_.begin();
  while (own != ranges_.end() && theirs != other.ranges_.end()) {
    if (own->second <= theirs->first)
      ++own;
    else if (theirs->second <= own->first)
      ++theirs;
    else
      return true;
  }
  return false;
}

Claim::~Claim() {
  if (!isQueued_) return;
  hasClaim = false;
  ClaimQueue& queue = claimQueue();
  const std::scoped_lock lock(queue.mutex);
  std::erase(queue.claims, this);
  for (Claim* other : queue.claims)
    if (isGranted_ && !other->isGranted_ && written_.meets(other->used_)) other->isStale_ = true;
  queue.changed.notify_all();
}

void Claim::take(const std::function<std::vector<Snapshot*>()>& survey) {
  std::vector<Snapshot*> snapshots;
  take(
      [&] {
        snapshots = survey();
        return writableMemoryOf(snapshots);
      },
      [&] {
        for (Snapshot* snapshot : snapshots) snapshot->stage();
        return writableMemoryOf(snapshots);
      });
}

/// What is written is known only after staging, which must not read what another launch is writing. So the claim is
/// first for reading. On a later round it includes the earlier writes, which keeps other readers from starving it.
void Claim::take(const std::function<AddressRanges()>& survey, const std::function<AddressRanges()>& stage) {
  if (hasClaim) {
    survey();
    stage();
    return;
  }
  for (;;) {
    {
      const SurveyLock lock;
      request(used_, survey());
    }
    if (!awaitGrant()) continue;
    request(written_, stage());
    if (awaitGrant()) return;
  }
}

void Claim::request(AddressRanges& set, AddressRanges wanted) {
  wanted.sort();
  ClaimQueue& queue = claimQueue();
  const std::scoped_lock lock(queue.mutex);
  if (!isQueued_) queue.claims.push_back(this);
  isQueued_ = hasClaim = true;
  std::swap(set, wanted);
  isGranted_ = false;
  queue.changed.notify_all();
}

bool Claim::awaitGrant() {
  ClaimQueue& queue = claimQueue();
  std::unique_lock lock(queue.mutex);
  queue.changed.wait(lock, [&] { return !isBlocked(); });
  isGranted_ = true;
  return !std::exchange(isStale_, false);
}

bool Claim::isBlocked() const {
  bool isOlder = true;
  for (const Claim* other : claimQueue().claims) {
    if (other == this)
      isOlder = false;
    else if ((isOlder || other->isGranted_) && (written_.meets(other->used_) || other->written_.meets(used_)))
      return true;
  }
  return false;
}

ShapeLock::ShapeLock(bool isNeeded) noexcept : isHeld_(isNeeded) {
  if (!isHeld_) return;
  ClaimQueue& queue = claimQueue();
  std::unique_lock lock(queue.mutex);
  ++queue.shapeLocks;
  queue.changed.wait(lock, [&] { return queue.surveys == 0; });
}

ShapeLock::~ShapeLock() {
  if (!isHeld_) return;
  ClaimQueue& queue = claimQueue();
  const std::scoped_lock lock(queue.mutex);
  if (--queue.shapeLocks == 0) queue.changed.notify_all();
}

}  // namespace rhizome::graph
