// Initialising a function's static once. The first word of its guard is 1 when that is done, as on the host; the
// second is held by the work-item that is doing it.
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

struct Guard {
  std::uint32_t isDone;
  std::uint32_t isHeld;
};

// These two take the place of `__cxa_guard_acquire`, in the loop of "translator/transforms/barriers/spin_loops.hpp".
int tryGuard(Guard* guard) noexcept asm("rhizome.tryGuard");
bool mustWait(Guard* guard, std::uint32_t& turns) noexcept asm("rhizome.mustWait");

/// Returns 1 if this item now holds the guard, and must initialise the static.
int tryGuard(Guard* guard) noexcept {
  if (__atomic_exchange_n(&guard->isHeld, 1, __ATOMIC_ACQUIRE) != 0) return 0;
  if (__atomic_load_n(&guard->isDone, __ATOMIC_ACQUIRE) == 0) return 1;
  __atomic_store_n(&guard->isHeld, 0, __ATOMIC_RELEASE);
  return 0;
}

[[gnu::always_inline]] bool mustWait(Guard* guard, std::uint32_t& turns) noexcept {
  if (__atomic_load_n(&guard->isDone, __ATOMIC_ACQUIRE) != 0) return false;
  // Give up if the holder has failed, or is never scheduled. Waiting on would hang the device.
  constexpr std::uint32_t patience = 1U << 28;
  if (hasLaunchFailed() || ++turns == patience)
    rhizomeFault("another work-item did not finish initialising a static; call its function once on the host first");
  return true;
}

extern "C" {

/// Always false here. If the host is single-threaded, its value would make reference counts non-atomic.
extern const char __libc_single_threaded = 0;

void __cxa_guard_release(Guard* guard) noexcept {
  __atomic_store_n(&guard->isDone, 1, __ATOMIC_RELEASE);
  __atomic_store_n(&guard->isHeld, 0, __ATOMIC_RELEASE);
}

void __cxa_guard_abort(Guard* guard) noexcept { __atomic_store_n(&guard->isHeld, 0, __ATOMIC_RELEASE); }

/// A static that a device initialised lives on in the host, and is not destroyed when the program ends.
int __cxa_atexit(void (*)(void*), void*, void*) noexcept { return 0; }

}  // extern "C"

}  // namespace rhizome::device
