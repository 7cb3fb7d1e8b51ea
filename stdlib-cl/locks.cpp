// The POSIX locks behind `std::mutex` and its relatives, and `std::call_once`. Each is one word, which is 0 when it is
// free, as on the host. Otherwise it names the work-item that holds it, or counts its readers.
//
// The loops here would starve a holder in the same warp. "translator/transforms/barriers/critical_sections.hpp"
// rebuilds them around the whole time that the lock is held, which `beginHold` and `endHold` mark.
#include <pthread.h>

#include <algorithm>
#include <cerrno>

#include "stdlib-cl/environment.hpp"

namespace rhizome::device {

/// Comes before the first attempt. Returns how many locks the item holds already.
std::uint32_t beginHold() noexcept asm("rhizome.beginHold");
/// Comes after the release, or after giving up.
void endHold() noexcept asm("rhizome.endHold");

namespace {

constexpr std::uint32_t itemBit = 1U << 31;
constexpr std::uint32_t onceDone = 2;  // As in glibc.

std::uint32_t me() { return static_cast<std::uint32_t>(indexInWave()) | itemBit; }

std::uint32_t& wordOf(int& field) { return reinterpret_cast<std::uint32_t&>(field); }
std::uint32_t& wordOf(pthread_mutex_t* mutex) { return wordOf(mutex->__data.__lock); }
std::uint32_t& wordOf(pthread_rwlock_t* lock) { return wordOf(lock->__data.__cur_writer); }

/// The lock that this item last took for reading, while it holds that. The word itself does not name its readers.
std::uintptr_t& lastRead() {
  thread_local std::uintptr_t lockBeingRead = 0;
  return lockBeingRead;
}

// An attempt returns 0 if it succeeds, and otherwise what the word holds.

std::uint32_t attemptAlone(std::uint32_t& word) {
  std::uint32_t seen = 0;
  if (__atomic_compare_exchange_n(&word, &seen, me(), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return seen;
}

std::uint32_t attempt(pthread_mutex_t* mutex) {
  const std::uint32_t holder = attemptAlone(wordOf(mutex));
  if (holder != me() || mutex->__data.__kind != PTHREAD_MUTEX_RECURSIVE) return holder;
  ++mutex->__data.__count;
  return 0;
}

// One reader's unlocking orders nothing for the next reader. So the sanitizer is shown a release of another word, which
// stays 0 and which only writers acquire.

std::uint32_t attemptToWrite(pthread_rwlock_t* lock) {
  const std::uint32_t holder = lastRead() == reinterpret_cast<std::uintptr_t>(lock) ? me() : attemptAlone(wordOf(lock));
  return isSanitized() && holder == 0 ? __atomic_load_n(&lock->__data.__pad3, __ATOMIC_ACQUIRE) : holder;
}

[[gnu::noinline, clang::disable_sanitizer_instrumentation]] void removeReaderUnseen(pthread_rwlock_t* lock) {
  __atomic_fetch_sub(&wordOf(lock), 1, __ATOMIC_RELEASE);
}

void removeReader(pthread_rwlock_t* lock) {
  if (!isSanitized()) return static_cast<void>(__atomic_fetch_sub(&wordOf(lock), 1, __ATOMIC_RELEASE));
  __atomic_store_n(&lock->__data.__pad3, 0, __ATOMIC_RELEASE);
  removeReaderUnseen(lock);
}

/// Another reader's success does not make it fail.
std::uint32_t attemptToRead(pthread_rwlock_t* lock) {
  std::uint32_t seen = 0;
  while (!__atomic_compare_exchange_n(&wordOf(lock), &seen, seen + 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    if ((seen & itemBit) != 0) return seen;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  lastRead() = reinterpret_cast<std::uintptr_t>(lock);
  return 0;
}

/// Finds a cycle of items that wait for one another, by the method of Mitchell and Merritt. Each takes a new ticket,
/// and passes on the highest that it has seen from the item that it waits for. One that meets its own is in a cycle.
///
/// Takes and returns the item's ticket, in the upper half, and the highest. It takes 0 to start, and returns 0 for a
/// cycle.
[[gnu::noinline]] std::uint64_t passProbe(std::uint64_t tickets, std::uint32_t& word, std::uint32_t holder,
                                          std::uint32_t self) {
  auto& table =
      *reinterpret_cast<format::ProbeTable*>(reinterpret_cast<char*>(environment()) + format::probeTableOffset);
  const std::uint32_t own = tickets != 0 ? tickets >> 32 : __atomic_add_fetch(&table.lastTicket, 1, __ATOMIC_RELAXED);
  std::uint32_t highest = std::max(own, static_cast<std::uint32_t>(tickets));

  volatile std::uint64_t* const entries = table.entries;
  const std::uint64_t entry = entries[holder % format::ProbeTable::length];
  if (entry >> 32 == holder && __atomic_load_n(&word, __ATOMIC_RELAXED) == holder) {
    if (static_cast<std::uint32_t>(entry) == own) return 0;
    highest = std::max(highest, static_cast<std::uint32_t>(entry));
  }
  entries[self % format::ProbeTable::length] = std::uint64_t{self} << 32 | highest;
  return std::uint64_t{own} << 32 | highest;
}

/// Gives the other items of the warp their turn. The holder may have failed, and then the launch must end.
[[gnu::always_inline]] inline void letOthersRun() {
  if (hasLaunchFailed()) rhizomeFault("another work-item failed while it held a mutex");
}

template <class Attempt>
int lock(std::uint32_t& word, Attempt attempt) {
  constexpr std::uint32_t turnsPerProbe = 64;
  constexpr std::uint32_t patience = 1U << 30;
  const bool holdsOthers = beginHold() != 0;
  std::uint64_t tickets = 0;
#pragma nounroll
  for (std::uint32_t lastHolder = 0, turns = 0; const std::uint32_t holder = attempt(); lastHolder = holder) {
    if (holder == me()) rhizomeFault("deadlock: the work-item waits for a mutex or a once_flag that it holds itself");
    turns = holder == lastHolder ? turns + 1 : 1;
    if (turns == patience) rhizomeFault("another work-item never unlocked a mutex");
    if (holdsOthers && turns % turnsPerProbe == 0) {
      tickets = passProbe(turns == turnsPerProbe ? 0 : tickets, word, holder, me());
      if (tickets == 0)
        rhizomeFault("deadlock: work-items wait for one another's mutexes; lock them in one order, or all at once");
    }
    letOthersRun();
  }
  return 0;
}

/// Makes attempts while `persists(holder, holdsOthers)`.
template <class Attempt, class Persists>
bool lockWhile(Attempt attempt, Persists persists) {
  const bool holdsOthers = beginHold() != 0;
#pragma nounroll
  while (const std::uint32_t holder = attempt()) {
    letOthersRun();
    if (persists(holder, holdsOthers)) continue;
    endHold();
    return false;
  }
  return true;
}

/// Items in lockstep that each hold what the other tries for would both back off, for ever. So the lower one persists.
template <class Attempt>
int tryLock(Attempt attempt) {
  std::uint32_t turnsLeft = 64;
  const auto persists = [&](std::uint32_t holder, bool holdsOthers) {
    return holdsOthers && holder > me() && --turnsLeft > 0;
  };
  return lockWhile(attempt, persists) ? 0 : EBUSY;
}

/// Each attempt takes a microsecond by the item's clocks.
template <class Attempt>
int lockUntil(clockid_t clock, const timespec& deadline, Attempt attempt) {
  if (!isKnownClock(clock)) return EINVAL;
  const auto persists = [&](std::uint32_t /*holder*/, bool /*holdsOthers*/) {
    return environment()->clockStarts[clock] + (*rhizomeElapsedTime() += 1000) < nanosecondsIn(deadline);
  };
  return lockWhile(attempt, persists) ? 0 : ETIMEDOUT;
}

void unlock(std::uint32_t& word, std::uint32_t value = 0) {
  if (__atomic_exchange_n(&word, value, __ATOMIC_RELEASE) != me())
    rhizomeFault("the work-item unlocked a mutex that it does not hold");
}

}  // namespace

extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  return lock(wordOf(mutex), [=] { return attempt(mutex); });
}
int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  return tryLock([=] { return attempt(mutex); });
}
int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline) noexcept {
  return lockUntil(clock, *deadline, [=] { return attempt(mutex); });
}
int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* deadline) noexcept {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, deadline);
}
int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  if (mutex->__data.__count > 0 && __atomic_load_n(&wordOf(mutex), __ATOMIC_RELAXED) == me())
    --mutex->__data.__count;
  else
    unlock(wordOf(mutex));
  endHold();
  return 0;
}

int pthread_rwlock_wrlock(pthread_rwlock_t* rwlock) noexcept {
  return lock(wordOf(rwlock), [=] { return attemptToWrite(rwlock); });
}
int pthread_rwlock_rdlock(pthread_rwlock_t* rwlock) noexcept {
  return lock(wordOf(rwlock), [=] { return attemptToRead(rwlock); });
}
int pthread_rwlock_trywrlock(pthread_rwlock_t* rwlock) noexcept {
  return tryLock([=] { return attemptToWrite(rwlock); });
}
int pthread_rwlock_tryrdlock(pthread_rwlock_t* rwlock) noexcept {
  return tryLock([=] { return attemptToRead(rwlock); });
}
int pthread_rwlock_clockwrlock(pthread_rwlock_t* rwlock, clockid_t clock, const timespec* deadline) noexcept {
  return lockUntil(clock, *deadline, [=] { return attemptToWrite(rwlock); });
}
int pthread_rwlock_clockrdlock(pthread_rwlock_t* rwlock, clockid_t clock, const timespec* deadline) noexcept {
  return lockUntil(clock, *deadline, [=] { return attemptToRead(rwlock); });
}
int pthread_rwlock_timedwrlock(pthread_rwlock_t* rwlock, const timespec* deadline) noexcept {
  return pthread_rwlock_clockwrlock(rwlock, CLOCK_REALTIME, deadline);
}
int pthread_rwlock_timedrdlock(pthread_rwlock_t* rwlock, const timespec* deadline) noexcept {
  return pthread_rwlock_clockrdlock(rwlock, CLOCK_REALTIME, deadline);
}
int pthread_rwlock_unlock(pthread_rwlock_t* rwlock) noexcept {
  const std::uint32_t holder = __atomic_load_n(&wordOf(rwlock), __ATOMIC_RELAXED);
  if (holder == 0 || (holder & itemBit) != 0)
    unlock(wordOf(rwlock));
  else
    removeReader(rwlock);
  if (lastRead() == reinterpret_cast<std::uintptr_t>(rwlock)) lastRead() = 0;
  endHold();
  return 0;
}

// These two serve `std::call_once` in "stdlib-cl/include/mutex".

/// Returns whether this item must make the call. A flag that is done is only read, so parts of a launch may share it.
bool __rhizome_begin_once(int* flag) noexcept {
  std::uint32_t seen = __atomic_load_n(&wordOf(*flag), __ATOMIC_ACQUIRE);
  if (seen == onceDone) return false;
  if (seen != 0 && (seen & itemBit) == 0) rhizomeFault("a thread of the host is in call_once with this once_flag");
  lock(wordOf(*flag), [&] {
    seen = attemptAlone(wordOf(*flag));
    return seen == onceDone ? 0 : seen;
  });
  if (seen == 0) return true;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  endHold();
  return false;
}

void __rhizome_end_once(int* flag, bool isDone) noexcept {
  unlock(wordOf(*flag), isDone ? onceDone : 0);
  endHold();
}

}  // extern "C"

}  // namespace rhizome::device

namespace std {

/// In a kernel, only a `unique_lock` or a `shared_lock` that is misused comes here.
[[gnu::weak]] void __throw_system_error(int code) {
  rhizomeFault("a lock was taken twice, released twice, or has no mutex (std::system_error {0})", code);
}

}  // namespace std
