// Where the linker sends a program's calls for random numbers, for the time and to exit (see "item.hpp").
#include <cxxabi.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>

#include "runtime/backends/host/item.hpp"
#include "runtime/launch/environment.hpp"

namespace rhizome::runtime::host {
namespace {

using format::nanosecondsPerSecond;

Item* drawingItem() { return Item::currentWith(&format::ItemStateUse::drawsRandom); }
Item* rand48Item() { return Item::currentWith(&format::ItemStateUse::drawsRand48); }
Item* timedItem() { return Item::currentWith(&format::ItemStateUse::usesClocks); }

std::int64_t readItemClock(clockid_t clock) {
  const std::int64_t now = timedItem()->timeOn(clock);
  timedItem()->letTimePass(format::clockStep);
  return now;
}

/// Returns whether there is an item, which then need not really sleep.
bool sleepsAsItem(std::int64_t nanoseconds) {
  if (timedItem()) timedItem()->letTimePass(nanoseconds);
  return timedItem() != nullptr;
}

template <class Clock>
typename Clock::time_point nowOf(clockid_t clock) {
  return timedItem() ? typename Clock::time_point(std::chrono::nanoseconds(readItemClock(clock))) : Clock::now();
}

int unlessItem(int exitCode) {
  if (Item* const item = Item::currentWith(&format::ItemStateUse::exits))
    item->fail("exit was called with code {}", exitCode);
  return exitCode;
}

}  // namespace

extern "C" {

long __wrap_random() { return drawingItem() ? drawingItem()->random().next() : random(); }
int __wrap_rand() { return static_cast<int>(__wrap_random()); }

void __wrap_srandom(unsigned seed) {
  if (drawingItem()) return drawingItem()->random().seed(seed);
  srandom(seed);
  noteHostSeeding();
}
void __wrap_srand(unsigned seed) { __wrap_srandom(seed); }

double __wrap_drand48() { return rand48Item() ? rand48Item()->rand48().nextReal() : drand48(); }
long __wrap_lrand48() { return rand48Item() ? rand48Item()->rand48().nextPositive() : lrand48(); }
long __wrap_mrand48() { return rand48Item() ? rand48Item()->rand48().nextSigned() : mrand48(); }

void __wrap_srand48(long seed) {
  if (rand48Item()) return rand48Item()->rand48().seed(seed);
  srand48(seed);
  noteHostSeeding();
}

int __wrap_clock_gettime(clockid_t clock, timespec* time) {
  if (!timedItem() || clock < 0 || clock >= format::clockCount) return clock_gettime(clock, time);
  const std::int64_t now = readItemClock(clock);
  *time = {now / nanosecondsPerSecond, now % nanosecondsPerSecond};
  return 0;
}

int __wrap_gettimeofday(timeval* time, void* zone) {
  if (!timedItem()) return gettimeofday(time, zone);
  const std::int64_t now = readItemClock(CLOCK_REALTIME);
  *time = {now / nanosecondsPerSecond, now % nanosecondsPerSecond / 1000};
  if (zone) *static_cast<struct timezone*>(zone) = {};
  return 0;
}

time_t __wrap_time(time_t* copy) {
  if (!timedItem()) return time(copy);
  const time_t now = readItemClock(CLOCK_REALTIME_COARSE) / nanosecondsPerSecond;
  if (copy) *copy = now;
  return now;
}

clock_t __wrap_clock() {
  return timedItem() ? readItemClock(CLOCK_PROCESS_CPUTIME_ID) / (nanosecondsPerSecond / CLOCKS_PER_SEC) : clock();
}

int __wrap_timespec_get(timespec* time, int base) {
  if (!timedItem() || base != TIME_UTC) return timespec_get(time, base);
  __wrap_clock_gettime(CLOCK_REALTIME, time);
  return base;
}

int __wrap_getrusage(int who, rusage* usage) {
  if (!timedItem()) return getrusage(who, usage);
  const std::int64_t now = readItemClock(CLOCK_PROCESS_CPUTIME_ID);
  *usage = {};
  usage->ru_utime = {now / nanosecondsPerSecond, now % nanosecondsPerSecond / 1000};
  return 0;
}

int __wrap_nanosleep(const timespec* time, timespec* left) {
  return sleepsAsItem(format::nanosecondsIn(time->tv_sec, time->tv_nsec)) ? 0 : nanosleep(time, left);
}
int __wrap_usleep(useconds_t microseconds) {
  return sleepsAsItem(std::int64_t{microseconds} * 1000) ? 0 : usleep(microseconds);
}
unsigned __wrap_sleep(unsigned seconds) { return sleepsAsItem(seconds * nanosecondsPerSecond) ? 0 : sleep(seconds); }

[[noreturn]] void __wrap_exit(int code) { std::exit(unlessItem(code)); }
[[noreturn]] void __wrap_quick_exit(int code) { std::quick_exit(unlessItem(code)); }
[[noreturn]] void __wrap__Exit(int code) { std::_Exit(unlessItem(code)); }
[[noreturn]] void __wrap__exit(int code) { _exit(unlessItem(code)); }

int __wrap___cxa_thread_atexit(void (*destroy)(void*), void* object, void* module) {
  Item* const item = Item::currentWith(&format::ItemStateUse::hasThreadLocals);
  if (!item) return abi::__cxa_thread_atexit(destroy, object, module);
  item->destroyAtEnd(destroy, object);
  return 0;
}

}  // extern "C"

std::chrono::steady_clock::time_point steadyNow() asm("__wrap__ZNSt6chrono3_V212steady_clock3nowEv");
std::chrono::steady_clock::time_point steadyNow() { return nowOf<std::chrono::steady_clock>(CLOCK_MONOTONIC); }

std::chrono::system_clock::time_point systemNow() asm("__wrap__ZNSt6chrono3_V212system_clock3nowEv");
std::chrono::system_clock::time_point systemNow() { return nowOf<std::chrono::system_clock>(CLOCK_REALTIME); }

}  // namespace rhizome::runtime::host
