#include "runtime/stdpar/threads.hpp"

#include <dlfcn.h>

#include <atomic>

#include "runtime/backends/host/group.hpp"

namespace rhizome::runtime::stdpar {
namespace {

constinit std::mutex onlyCallerMutex;
constinit std::atomic<unsigned> callerCount = 0;
constinit thread_local bool isCounted = false;
constinit thread_local bool hasEnded = false;  // A static's destructor may still make calls.

class CountedCaller {
 public:
  CountedCaller() {
    const std::scoped_lock lock(onlyCallerMutex);
    ++callerCount;
    isCounted = true;
  }
  CountedCaller(const CountedCaller&) = delete;
  CountedCaller& operator=(const CountedCaller&) = delete;
  ~CountedCaller() {
    --callerCount;
    isCounted = false;
    hasEnded = true;
  }
};

}  // namespace

/// The runtime does not link oneTBB ("runtime/support/thread_pool.hpp"), so it asks the one that the program has
/// loaded.
const void* currentTask() {
  static constinit std::atomic<void*> currentContext = nullptr;
  if (!currentContext) {
    void* const library = dlopen("libtbb.so.12", RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return nullptr;
    currentContext = dlsym(library, "_ZN3tbb6detail2r115current_contextEv");
  }
  return reinterpret_cast<const void* (*)()>(currentContext.load())();
}

void noteCaller() {
  // Workers never end, and work only for another thread's call. A program with one thread need not start oneTBB.
  if (isCounted || hasEnded || host::cooperation.inLaunch || (callerCount != 0 && currentTask())) return;
  thread_local const CountedCaller counted;
}

std::unique_lock<std::mutex> lockIfOnlyCaller() {
  std::unique_lock lock(onlyCallerMutex, std::try_to_lock);
  if (lock && callerCount != (isCounted ? 1 : 0)) lock.unlock();
  return lock;
}

}  // namespace rhizome::runtime::stdpar
