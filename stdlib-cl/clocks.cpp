// Clocks and sleeping. OpenCL has no timer, so each work-item's clocks start at the launch's time, and advance by a
// fixed step when one is read, and by the time that the item sleeps.
#include <sched.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>

#include "stdlib-cl/environment.hpp"

using rhizome::format::nanosecondsPerSecond;

namespace rhizome::device {

extern "C" {

std::int64_t* rhizomeElapsedTime() noexcept {
  thread_local std::int64_t elapsed = 0;
  return &elapsed;
}

/// In nanoseconds. The translator warns of each call that leads here.
std::int64_t rhizomeReadClock(clockid_t clock) noexcept {
  const std::int64_t now = environment()->clockStarts[clock] + *rhizomeElapsedTime();
  *rhizomeElapsedTime() += format::clockStep;
  return now;
}

[[gnu::weak]] int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (!isKnownClock(clock)) return errno = EINVAL, -1;
  const std::int64_t now = rhizomeReadClock(clock);
  *time = {now / nanosecondsPerSecond, now % nanosecondsPerSecond};
  return 0;
}

[[gnu::weak]] int gettimeofday(timeval* time, void* zone) noexcept {
  const std::int64_t now = rhizomeReadClock(CLOCK_REALTIME);
  *time = {now / nanosecondsPerSecond, now % nanosecondsPerSecond / 1000};
  if (zone) *static_cast<struct timezone*>(zone) = {};
  return 0;
}

[[gnu::weak]] time_t time(time_t* copy) noexcept {
  const time_t now = rhizomeReadClock(CLOCK_REALTIME_COARSE) / nanosecondsPerSecond;
  if (copy) *copy = now;
  return now;
}

[[gnu::weak]] clock_t clock() noexcept {
  return rhizomeReadClock(CLOCK_PROCESS_CPUTIME_ID) / (nanosecondsPerSecond / CLOCKS_PER_SEC);
}

[[gnu::weak]] int timespec_get(timespec* time, int base) noexcept {
  if (base != TIME_UTC) return 0;
  clock_gettime(CLOCK_REALTIME, time);
  return base;
}

/// Benchmarks use it as a clock. All else that it reports is 0.
[[gnu::weak]] int getrusage(int /*who*/, rusage* usage) noexcept {
  const std::int64_t now = rhizomeReadClock(CLOCK_PROCESS_CPUTIME_ID);
  *usage = {};
  usage->ru_utime = {now / nanosecondsPerSecond, now % nanosecondsPerSecond / 1000};
  return 0;
}

// Only some releases of glibc declare it `noexcept`.
[[gnu::weak]] double difftime(time_t end, time_t start) noexcept(noexcept(difftime(0, 0))) {
  return static_cast<double>(end - start);
}

[[gnu::weak]] int nanosleep(const timespec* time, timespec* /*left*/) {
  *rhizomeElapsedTime() += nanosecondsIn(*time);
  return 0;
}

[[gnu::weak]] int usleep(useconds_t microseconds) {
  *rhizomeElapsedTime() += std::int64_t{microseconds} * 1000;
  return 0;
}

[[gnu::weak]] unsigned sleep(unsigned seconds) {
  *rhizomeElapsedTime() += seconds * nanosecondsPerSecond;
  return 0;
}

[[gnu::weak]] int sched_yield() noexcept { return 0; }

}  // extern "C"

}  // namespace rhizome::device

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  return time_point(nanoseconds(rhizome::device::rhizomeReadClock(CLOCK_MONOTONIC)));
}

std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
  return time_point(nanoseconds(rhizome::device::rhizomeReadClock(CLOCK_REALTIME)));
}
