// The launch's `format::Environment`, and the work-item's clocks.
#pragma once

#include <ctime>

#include "format/environment.hpp"
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

format::Environment* environment() noexcept asm("arg.environment");

/// The nanoseconds that have passed for this item since the launch.
extern "C" std::int64_t* rhizomeElapsedTime() noexcept;

inline bool isKnownClock(clockid_t clock) { return clock >= 0 && clock < format::clockCount; }

inline std::int64_t nanosecondsIn(const timespec& time) { return format::nanosecondsIn(time.tv_sec, time.tv_nsec); }

}  // namespace rhizome::device
