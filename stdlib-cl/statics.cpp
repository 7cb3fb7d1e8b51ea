// Initialising a function's static once. The first word of its guard is 1 when that is done, as on the host; the
// second is held by the work-item that is doing it.
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

struct Guard {
  std::uint32_t isDone;
  std::uint32_t isHeld;
};

extern "C" {

/// The host's value would make reference counts non-atomic.
extern const char __libc_single_threaded = 0;

int __cxa_guard_acquire(Guard* guard) noexcept {
  // Where work-items run in lockstep, the holder cannot go on while another waits. That must not hang the device.
  constexpr std::uint32_t patience = 1U << 28;
  for (std::uint32_t turn = 0; turn < patience; ++turn) {
    if (__atomic_load_n(&guard->isDone, __ATOMIC_ACQUIRE) != 0) return 0;
    if (__atomic_load_n(&header().fault.claimed, __ATOMIC_RELAXED) != 0) break;  // The holder may be gone.
    if (__atomic_exchange_n(&guard->isHeld, 1, __ATOMIC_ACQUIRE) != 0) continue;
    if (__atomic_load_n(&guard->isDone, __ATOMIC_ACQUIRE) == 0) return 1;
    __atomic_store_n(&guard->isHeld, 0, __ATOMIC_RELEASE);
    return 0;
  }
  rhizomeFault("another work-item did not finish initialising a static; call its function once on the host first");
}

void __cxa_guard_release(Guard* guard) noexcept {
  __atomic_store_n(&guard->isDone, 1, __ATOMIC_RELEASE);
  __atomic_store_n(&guard->isHeld, 0, __ATOMIC_RELEASE);
}

void __cxa_guard_abort(Guard* guard) noexcept { __atomic_store_n(&guard->isHeld, 0, __ATOMIC_RELEASE); }

/// A static that a device initialised lives on in the host, and is not destroyed when the program ends.
int __cxa_atexit(void (*)(void*), void*, void*) noexcept { return 0; }

}  // extern "C"

}  // namespace rhizome::device
