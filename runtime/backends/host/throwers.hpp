// Tells `lastThrow` which item of a launch on the host has thrown. Its line is unknown there.
#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "rhizome/errors.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime::host {

class Throwers {
 public:
  Throwers(const detail::AnyKernel& kernel, const Range& range) : kernel_(kernel), range_(range) {}

  /// Calls `launch` with a kernel that does the same as the given one.
  template <class Launch>
  void during(Launch launch) try {
    launch(detail::AnyKernel{kernel_.root, this, &runRow});
  } catch (const Error&) {
    throw;
  } catch (...) {
    const auto thrower = std::ranges::find(throwers_, std::current_exception(), &Thrower::exception);
    if (thrower != throwers_.end()) LastThrow::note(nameOfKernel(*kernel_.root), {thrower->item, "", 0});
    throw;
  }

 private:
  struct Thrower {
    std::exception_ptr exception;
    std::size_t item;
  };

  static void runRow(void* object, std::size_t first, std::size_t last) {
    auto& self = *static_cast<Throwers*>(object);
    try {
      self.kernel_.runRow(self.kernel_.object, first, last);
    } catch (...) {
      const auto& id = detail::currentItem.id;
      const std::scoped_lock lock(self.mutex_);
      self.throwers_.push_back({std::current_exception(), linearIndex({id[0], id[1], id[2]}, self.range_.size())});
      throw;
    }
  }

  const detail::AnyKernel& kernel_;
  const Range& range_;
  std::mutex mutex_;
  std::vector<Thrower> throwers_;  ///< Several may throw at once, and the launch passes on one of their exceptions.
};

}  // namespace rhizome::runtime::host
