// A work-item's clock ticks when it releases, and at a barrier. Releasing leaves the time with the atomic word, and
// acquiring takes it from there. An access can happen before the present one only if its item has released since,
// and this item has acquired a later time.
#include "stdlib-cl/sanitizer/clocks.hpp"

#include <algorithm>

namespace rhizome {

// "stdlib-cl/work_item.cpp" defines these.
std::size_t localId(unsigned dimension) noexcept;
std::size_t groupId(unsigned dimension) noexcept;

}  // namespace rhizome

namespace rhizome::device::sanitizer {

void startClock() SANITIZER_ENTRY(startClock);
// These three come before the operation, and the next three after it.
void release(Address address, std::uint64_t size) SANITIZER_ENTRY(release);
void releaseFence() SANITIZER_ENTRY(releaseFence);
void writeRelaxed(Address address, std::uint64_t size) SANITIZER_ENTRY(writeRelaxed);
void acquire(Address address, std::uint64_t size) SANITIZER_ENTRY(acquire);
void acquireFence() SANITIZER_ENTRY(acquireFence);
void readRelaxed(Address address, std::uint64_t size) SANITIZER_ENTRY(readRelaxed);
void arriveAtBarrier() SANITIZER_ENTRY(arriveAtBarrier);
void leaveBarrier() SANITIZER_ENTRY(leaveBarrier);
void countBarrier() SANITIZER_ENTRY(countBarrier);

namespace {

thread_local std::uint64_t itemNumber;
thread_local std::uint32_t ownTime;
thread_local std::uint32_t barrierTime;   ///< All that its group did before this time happens before the present.
thread_local std::uint32_t acquiredTime;  ///< The latest that it has acquired.
thread_local std::uint32_t observedTime;  ///< The latest that an acquire fence would acquire.
thread_local std::uint32_t fenceTime;     ///< Of its last release fence.
thread_local std::uint32_t barrierParity;

/// A clock stops here. An access at this time counts as ordered.
std::uint32_t lastTime() { return (std::uint64_t{1} << layout().timeBits) - 1; }

void tick() { ownTime += ownTime < lastTime() ? 1 : 0; }

// An atomic load would be a read-modify-write, which is slow where many items contend.
std::uint32_t read(const volatile std::uint32_t& clock) { return clock; }

void advance(std::uint32_t& clock, std::uint32_t least) {
  if (read(clock) < least) __atomic_fetch_max(&clock, least, __ATOMIC_RELAXED);
}

std::uint32_t& clockOfItem(std::uint64_t item) {
  return reinterpret_cast<std::uint32_t*>(layout().itemClocks)[item & (layout().clockCount - 1)];
}
format::GroupClocks& clocksOfGroup(std::uint64_t group) {
  return reinterpret_cast<format::GroupClocks*>(layout().groupClocks)[group & (layout().clockCount - 1)];
}
std::uint32_t& clockOfWord(Address address) {
  return reinterpret_cast<std::uint32_t*>(
      layout().atomicClocks)[address / format::shadowWordBytes & (layout().clockCount - 1)];
}

// An atomic object has at most two words.
void publish(Address address, std::uint64_t size, std::uint32_t released) {
  advance(clockOfWord(address), released);
  if (size > format::shadowWordBytes) advance(clockOfWord(address + format::shadowWordBytes), released);
}

std::uint32_t published(Address address, std::uint64_t size) {
  const std::uint32_t first = read(clockOfWord(address));
  return size > format::shadowWordBytes ? std::max(first, read(clockOfWord(address + format::shadowWordBytes))) : first;
}

/// Covers what the group did before its last barrier too.
void releaseHistory() {
  tick();
  advance(clockOfItem(itemNumber), ownTime);
  if (barrierTime != 0) advance(clocksOfGroup(now().group()).released, barrierTime);
}

void acquireTime(std::uint32_t released) {
  if (released > acquiredTime) acquiredTime = released;
  if (released > ownTime) ownTime = released;
}

}  // namespace

Moment now() noexcept { return {itemNumber, ownTime}; }

bool happensBefore(Moment earlier) noexcept {
  if (earlier.group() < layout().firstGroup || earlier.time == lastTime()) return true;
  if (earlier.time < barrierTime && earlier.group() == now().group()) return true;
  return earlier.time < acquiredTime && (earlier.time < read(clockOfItem(earlier.item)) ||
                                         earlier.time < read(clocksOfGroup(earlier.group()).released));
}

std::uint64_t linearIdOf(std::uint64_t item) noexcept {
  std::uint64_t group = (item >> layout().localBits) - layout().firstGroup;
  std::uint64_t local = item & ((std::uint64_t{1} << layout().localBits) - 1);
  std::uint64_t id = 0;
  std::uint64_t stride = 1;
#pragma unroll
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    id += (group % layout().groupCount[dimension] * layout().groupSize[dimension] +
           local % layout().groupSize[dimension]) *
          stride;
    group /= layout().groupCount[dimension];
    local /= layout().groupSize[dimension];
    stride *= layout().globalSize[dimension];
  }
  return id;
}

void startClock() noexcept {
  const std::uint64_t group = (groupId(2) * layout().groupCount[1] + groupId(1)) * layout().groupCount[0] + groupId(0);
  const std::uint64_t local = (localId(2) * layout().groupSize[1] + localId(1)) * layout().groupSize[0] + localId(0);
  itemNumber = (layout().firstGroup + group) << layout().localBits | local;
}

void release(Address address, std::uint64_t size) noexcept {
  releaseHistory();
  publish(address, size, ownTime);
}

void releaseFence() noexcept {
  releaseHistory();
  fenceTime = ownTime;
}

/// A relaxed operation has no fence of its own that would keep it in order with the clock's word.
void writeRelaxed(Address address, std::uint64_t size) noexcept {
  if (fenceTime == 0) return;
  publish(address, size, fenceTime);
  __atomic_thread_fence(__ATOMIC_RELEASE);
}

void acquire(Address address, std::uint64_t size) noexcept { acquireTime(published(address, size)); }

void acquireFence() noexcept { acquireTime(observedTime); }

void readRelaxed(Address address, std::uint64_t size) noexcept {
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  if (const std::uint32_t released = published(address, size); released > observedTime) observedTime = released;
}

/// A fast item may reach the next barrier before a slow one has left this one, so two slots take turns.
void arriveAtBarrier() noexcept {
  tick();
  format::GroupClocks& group = clocksOfGroup(now().group());
  advance(group.arrived[barrierParity], ownTime);
  advance(group.acquired[barrierParity], acquiredTime);
}

void leaveBarrier() noexcept {
  const format::GroupClocks& group = clocksOfGroup(now().group());
  ownTime = barrierTime = read(group.arrived[barrierParity]);
  acquireTime(read(group.acquired[barrierParity]));
  barrierParity ^= 1;
}

/// Takes the place of those two where nothing but barriers orders accesses, since a group's clocks then agree.
void countBarrier() noexcept {
  tick();
  barrierTime = ownTime;
}

}  // namespace rhizome::device::sanitizer
