// The host has one `std::cout`, whose format the items of a launch would race for. So those of a kernel that can print
// take turns on one thread, in order.
#pragma once

#include <functional>
#include <optional>

#include "rhizome/detail/launch.hpp"
#include "runtime/launch/console.hpp"

namespace rhizome::runtime::host {

/// Whether the kernel's translation prints. False if it has none.
bool mayPrint(const detail::AnyKernel& kernel);

/// Calls `runAll` on this thread alone, with a kernel whose every item starts from the formats that the launch found.
void runInTurn(const detail::AnyKernel& kernel, const std::function<void(const detail::AnyKernel&)>& runAll);

/// Keeps the formats of such an item while it waits at a barrier.
class WaitingFormats {
 public:
  WaitingFormats();
  WaitingFormats(const WaitingFormats&) = delete;
  WaitingFormats& operator=(const WaitingFormats&) = delete;
  ~WaitingFormats();

 private:
  std::optional<ConsoleFormats> saved_;
};

}  // namespace rhizome::runtime::host
