// Stops a launch on the host between its items. An item is the program's own compiled code, which has no polls.
#pragma once

#include <algorithm>
#include <utility>

#include "rhizome/detail/launch.hpp"
#include "runtime/support/cancellation.hpp"

namespace rhizome::runtime::host {

/// A kernel that does the same as another, but throws `Cancelled` when it is time.
class CancellableKernel {
 public:
  CancellableKernel(const detail::AnyKernel& kernel, const Cancellation& cancellation)
      : kernel_(kernel), cancellation_(cancellation) {}

  [[nodiscard]] detail::AnyKernel any() {
    return cancellation_.isPossible() ? detail::AnyKernel{kernel_.root, this, &runRow} : kernel_;
  }

 private:
  /// Reading the clock takes longer than a short item, so those run several at a time.
  static void runRow(void* object, std::size_t first, std::size_t last) {
    using namespace std::chrono_literals;
    constexpr std::size_t mostItems = 1024;
    const auto& self = *static_cast<const CancellableKernel*>(object);
    for (std::size_t items = 1; first < last;) {
      self.cancellation_.check();
      const auto start = Cancellation::Clock::now();
      const std::size_t end = first + std::min(items, last - first);
      self.kernel_.runRow(self.kernel_.object, std::exchange(first, end), end);
      items = Cancellation::Clock::now() - start < 50us ? std::min(4 * items, mostItems) : 1;
    }
  }

  const detail::AnyKernel& kernel_;
  const Cancellation& cancellation_;
};

}  // namespace rhizome::runtime::host
