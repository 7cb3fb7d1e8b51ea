// Where the linker sends a program's calls to lock and unlock (see "item.hpp"). They do the real thing. For a work-item
// they also note what it holds, so that a deadlock is a fault, and an item that fails leaves nothing locked.
#include <cxxabi.h>
#include <pthread.h>

#include <cerrno>
#include <chrono>
#include <mutex>
#include <thread>

#include "runtime/backends/host/item.hpp"

namespace rhizome::runtime::host {
namespace {

/// One way to take a kind of lock.
template <class Native>
struct LockCalls {
  int (*lock)(Native*);
  int (*tryLock)(Native*);
  int (*lockUntil)(Native*, clockid_t, const timespec*);
  Hold::Kind kind;
};

constexpr LockCalls<pthread_mutex_t> mutexCalls{pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_clocklock,
                                                Hold::Kind::Exclusive};
constexpr LockCalls<pthread_rwlock_t> writerCalls{pthread_rwlock_wrlock, pthread_rwlock_trywrlock,
                                                  pthread_rwlock_clockwrlock, Hold::Kind::Exclusive};
constexpr LockCalls<pthread_rwlock_t> readerCalls{pthread_rwlock_rdlock, pthread_rwlock_tryrdlock,
                                                  pthread_rwlock_clockrdlock, Hold::Kind::Shared};

int unlockNative(pthread_mutex_t* mutex) { return pthread_mutex_unlock(mutex); }
int unlockNative(pthread_rwlock_t* lock) { return pthread_rwlock_unlock(lock); }

Item* lockingItem() { return Item::currentWith(&format::ItemStateUse::locks); }

template <class Native>
Hold holdOf(Native* lock, const LockCalls<Native>& calls) {
  return {lock, calls.kind, [](void* held) { unlockNative(static_cast<Native*>(held)); }};
}

/// Lists an item, for its own lifetime, among those that wait while they hold something.
class Waiter {
 public:
  Waiter(const Item& item, const Hold& wanted) : holds_(item.holds()), wanted_(wanted) {
    const std::scoped_lock lock(mutex);
    next_ = std::exchange(first, this);
    closesCycle_ = leadsTo(*this, ++searches);
  }
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() {
    const std::scoped_lock lock(mutex);
    Waiter** link = &first;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
  }

  [[nodiscard]] bool closesCycle() const { return closesCycle_; }
  [[nodiscard]] bool waitsFor(const Waiter& other) const {
    return std::ranges::any_of(other.holds_, [&](const Hold& hold) {
      return hold.lock == wanted_.lock && (hold.kind != Hold::Kind::Shared || wanted_.kind != Hold::Kind::Shared);
    });
  }

 private:
  bool leadsTo(const Waiter& goal, std::uint64_t search) {
    if (std::exchange(lastSearch_, search) == search) return false;
    for (Waiter* other = first; other; other = other->next_)
      if (waitsFor(*other) && (other == &goal || other->leadsTo(goal, search))) return true;
    return false;
  }

  static inline constinit std::mutex mutex;
  static inline Waiter* first = nullptr;
  static inline std::uint64_t searches = 0;

  std::span<const Hold> holds_;
  Hold wanted_;
  Waiter* next_ = nullptr;
  std::uint64_t lastSearch_ = 0;
  bool closesCycle_ = false;
};

template <class Native>
int tryToLock(Native* lock, const LockCalls<Native>& calls) {
  const int error = calls.tryLock(lock);
  if (error == 0 && lockingItem()) lockingItem()->noteHold(holdOf(lock, calls));
  return error;
}

template <class Native>
int waitToLock(Native* lock, const LockCalls<Native>& calls) {
  Item* const item = lockingItem();
  if (!item) return calls.lock(lock);
  if (tryToLock(lock, calls) == 0) return 0;
  const char* deadlock = nullptr;
  int error = 0;
  if (const Waiter waiter(*item, holdOf(lock, calls)); !waiter.closesCycle())
    error = calls.lock(lock);
  else if (waiter.waitsFor(waiter))
    deadlock = "deadlock: the work-item waits for a mutex that it holds itself";
  else
    deadlock = "deadlock: work-items wait for one another's mutexes; lock them in one order, or all at once";
  if (deadlock) item->fail(deadlock);
  if (error == 0) item->noteHold(holdOf(lock, calls));
  return error;
}

/// An item's deadline is on its own clock, so it really waits for as long as that has left.
template <class Native>
int waitToLockUntil(Native* lock, const LockCalls<Native>& calls, clockid_t clock, const timespec* deadline) {
  Item* const item = Item::currentWith(&format::ItemStateUse::usesClocks);
  if (!item || !lockingItem() || clock < 0 || clock >= format::clockCount)
    return calls.lockUntil(lock, clock, deadline);
  const std::chrono::nanoseconds patience(format::nanosecondsIn(deadline->tv_sec, deadline->tv_nsec) -
                                          item->timeOn(clock));
  for (const auto start = std::chrono::steady_clock::now(); tryToLock(lock, calls) != 0; std::this_thread::yield()) {
    if (std::chrono::steady_clock::now() - start < patience) continue;
    item->letTimePass(std::max<std::int64_t>(patience.count(), 0));
    return ETIMEDOUT;
  }
  return 0;
}

template <class Native>
int releaseLock(Native* lock) {
  if (Item* const item = lockingItem(); item && !item->noteRelease(lock))
    item->fail("the work-item unlocked a mutex that it does not hold");
  return unlockNative(lock);
}

}  // namespace

extern "C" {

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) { return waitToLock(mutex, mutexCalls); }
int __wrap_pthread_mutex_trylock(pthread_mutex_t* mutex) { return tryToLock(mutex, mutexCalls); }
int __wrap_pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* deadline) {
  return waitToLockUntil(mutex, mutexCalls, CLOCK_REALTIME, deadline);
}
int __wrap_pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline) {
  return waitToLockUntil(mutex, mutexCalls, clock, deadline);
}
int __wrap_pthread_mutex_unlock(pthread_mutex_t* mutex) { return releaseLock(mutex); }

int __wrap_pthread_rwlock_rdlock(pthread_rwlock_t* lock) { return waitToLock(lock, readerCalls); }
int __wrap_pthread_rwlock_wrlock(pthread_rwlock_t* lock) { return waitToLock(lock, writerCalls); }
int __wrap_pthread_rwlock_tryrdlock(pthread_rwlock_t* lock) { return tryToLock(lock, readerCalls); }
int __wrap_pthread_rwlock_trywrlock(pthread_rwlock_t* lock) { return tryToLock(lock, writerCalls); }
int __wrap_pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const timespec* deadline) {
  return waitToLockUntil(lock, readerCalls, CLOCK_REALTIME, deadline);
}
int __wrap_pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const timespec* deadline) {
  return waitToLockUntil(lock, writerCalls, CLOCK_REALTIME, deadline);
}
int __wrap_pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* deadline) {
  return waitToLockUntil(lock, readerCalls, clock, deadline);
}
int __wrap_pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* deadline) {
  return waitToLockUntil(lock, writerCalls, clock, deadline);
}
int __wrap_pthread_rwlock_unlock(pthread_rwlock_t* lock) { return releaseLock(lock); }

int __wrap___cxa_guard_acquire(abi::__guard* guard) {
  const int mustInitialize = abi::__cxa_guard_acquire(guard);
  const auto abort = [](void* held) { abi::__cxa_guard_abort(static_cast<abi::__guard*>(held)); };
  if (mustInitialize != 0 && Item::current) Item::current->noteHold({guard, Hold::Kind::NoMutex, abort});
  return mustInitialize;
}

void __wrap___cxa_guard_release(abi::__guard* guard) {
  if (Item::current) Item::current->noteRelease(guard);
  abi::__cxa_guard_release(guard);
}

void __wrap___cxa_guard_abort(abi::__guard* guard) {
  if (Item::current) Item::current->noteRelease(guard);
  abi::__cxa_guard_abort(guard);
}

}  // extern "C"

}  // namespace rhizome::runtime::host
