#include "runtime/backends/opencl/build_notice.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/support/log.hpp"

namespace rhizome::runtime::opencl {

void BuildNotice::during(const std::function<void()>& step) {
  const auto start = std::chrono::steady_clock::now();
  const auto logWhenDue = [this, due = start + timeLeft_, &log = logger()](const std::stop_token& stepEnded) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stepEnded, due, [] { return false; });
    if (stepEnded.stop_requested() || std::exchange(hasLogged_, true)) return;
    log.warn("building {} for {}; the result will be cached, so later runs start sooner", kernel_, device_);
  };
  std::jthread timer;
  try {
    timer = std::jthread(logWhenDue);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the build matters more than the line.
  }
  step();
  timeLeft_ -= std::chrono::steady_clock::now() - start;
}

}  // namespace rhizome::runtime::opencl
