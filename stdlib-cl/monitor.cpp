// Entering and leaving a monitor. Its word is 0, or stands for the item that holds it.
#include "runtime/include/rhizome/monitor.hpp"

#include "stdlib-cl/device.hpp"

namespace rhizome {

[[gnu::always_inline]] detail::Entry detail::enterMonitor(std::uint32_t& owner, std::uint32_t& holder,
                                                          std::uint32_t& waited) noexcept {
  const std::uint32_t me = static_cast<std::uint32_t>(device::indexInWave()) | 1U << 31;
  std::uint32_t seen = 0;
  if (__atomic_compare_exchange_n(&owner, &seen, me, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return Entry::Entered;
  }
  if (seen == me) return Entry::Reentered;

  // Give up if the holder has failed or there is a deadlock. Waiting on would hang the device.
  constexpr std::uint32_t patience = 1U << 30;
  waited = seen == holder ? waited + 1 : 1;
  holder = seen;
  if (waited % 64 == 0 && (waited == patience || device::hasLaunchFailed()))
    rhizomeFault("another work-item never left a monitor; take monitors in one order, and call no barrier inside one");
  return Entry::Refused;
}

void detail::leaveMonitor(std::uint32_t& owner) noexcept { __atomic_store_n(&owner, 0, __ATOMIC_RELEASE); }

}  // namespace rhizome
