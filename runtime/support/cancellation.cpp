#include "runtime/support/cancellation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "rhizome/errors.hpp"

namespace rhizome::runtime {
namespace {

constinit std::atomic<std::chrono::nanoseconds::rep> postponedForAll;
constinit std::atomic<int> pauses;

Cancellation::Clock::time_point countedNow() {
  return Cancellation::Clock::now() - std::chrono::nanoseconds(postponedForAll);
}

}  // namespace

/// A sleep is never long beside the wait so far, so a short launch is not held up.
void pollUntil(const std::function<bool()>& isOver) {
  using namespace std::chrono_literals;
  for (const auto start = Cancellation::Clock::now(); !isOver();) {
    const std::chrono::nanoseconds waited = Cancellation::Clock::now() - start;
    if (waited < 500us)
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 32, 1ms));
  }
}

Cancellation::Cancellation(const Options& options, std::string_view kernel, std::function<bool()> isRequested)
    : kernel_(kernel), timeout_(options.timeout), isRequested_(std::move(isRequested)) {
  if (const std::stop_token token = options.stop; token.stop_possible() && !isRequested_)
    isRequested_ = [token] { return token.stop_requested(); };
  if (hasTimeout()) start_ = countedNow();
}

void Cancellation::whilePaused(const std::function<void()>& build) {
  struct Pause {
    Pause() { ++pauses; }
    ~Pause() {
      postponedForAll += std::chrono::nanoseconds(Clock::now() - start).count();
      --pauses;
    }
    Clock::time_point start = Clock::now();
  };
  const Pause pause;
  build();
}

const Cancellation& Cancellation::never() {
  static const auto* const instance = new Cancellation({}, "");  // Never destroyed: a static's destructor may launch.
  return *instance;
}

bool Cancellation::isDue() const {
  if (cause_ != Cause::None) return true;
  if (isRequested_ && isRequested_())
    cause_ = Cause::Token;
  else if ((pauses == 0 || timeout_.count() <= 0) && timeLeft() <= std::chrono::nanoseconds::zero())
    cause_ = Cause::Timeout;
  return cause_ != Cause::None;
}

std::chrono::nanoseconds Cancellation::elapsed() const {
  constexpr auto zero = std::chrono::nanoseconds::zero();
  return hasTimeout() ? std::max<std::chrono::nanoseconds>(countedNow() - start_, zero) : zero;
}

std::chrono::nanoseconds Cancellation::timeLeft() const {
  return std::max(timeout_, std::chrono::nanoseconds::zero()) - elapsed();
}

std::string Cancellation::reason() const {
  if (cause_ == Cause::Token) return "the launch was stopped by its stop token";
  return fmt::format("the launch was stopped by its timeout of {} ms",
                     std::chrono::duration<double, std::milli>(timeout_).count());
}

std::string Cancellation::message() const { return fmt::format("{} ({})", reason(), kernel_); }

void Cancellation::check() const {
  if (isDue()) throw Cancelled(message());
}

void Cancellation::lock(std::unique_lock<std::mutex>& lock) const {
  if (!isPossible()) return lock.lock();
  pollUntil([&] { return lock.try_lock() || isDue(); });
  if (!lock) check();
}

}  // namespace rhizome::runtime
