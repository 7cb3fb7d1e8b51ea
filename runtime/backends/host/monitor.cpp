// Monitors on the host. An item never yields its thread while it holds one, so the thread stands for the item.
#include "rhizome/monitor.hpp"

#include <unistd.h>

#include <atomic>
#include <thread>

namespace rhizome {

detail::Entry detail::enterMonitor(std::uint32_t& owner, std::uint32_t& holder, std::uint32_t& /*waited*/) noexcept {
  thread_local const auto me = static_cast<std::uint32_t>(gettid());
  holder = 0;
  if (std::atomic_ref(owner).compare_exchange_strong(holder, me, std::memory_order_acquire)) return Entry::Entered;
  if (holder == me) return Entry::Reentered;
  std::this_thread::yield();
  return Entry::Refused;
}

void detail::leaveMonitor(std::uint32_t& owner) noexcept { std::atomic_ref(owner).store(0, std::memory_order_release); }

}  // namespace rhizome
