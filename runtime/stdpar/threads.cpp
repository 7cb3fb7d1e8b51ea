#include "runtime/stdpar/threads.hpp"

#include <oneapi/tbb/task.h>

#include <atomic>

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

const void* currentTask() { return tbb::task::current_context(); }

void noteCaller() {
  // oneTBB's workers never end, and work only for another thread's call. A program with one thread need not start it.
  if (isCounted || hasEnded || (callerCount != 0 && currentTask())) return;
  thread_local const CountedCaller counted;
}

std::unique_lock<std::mutex> lockIfOnlyCaller() {
  std::unique_lock lock(onlyCallerMutex, std::try_to_lock);
  if (lock && callerCount != (isCounted ? 1 : 0)) lock.unlock();
  return lock;
}

}  // namespace rhizome::runtime::stdpar
