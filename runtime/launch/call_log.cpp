#include "runtime/launch/call_log.hpp"

#include <fmt/ostream.h>

#include "runtime/support/log.hpp"
#include "runtime/support/text.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime {

std::string_view nameOfKernel(const detail::Root& kernel) {
  const std::optional<TypeHandle> handle = lookUpType(&kernel);
  if (!handle || !handle->program) return "a kernel";
  return handle->program->name;
}

void CallLog::setTotal(Stats& stats, std::chrono::nanoseconds total) {
  stats.total = total;
  const auto phases = stats.build + stats.serialize + stats.upload + stats.execute + stats.download + stats.deserialize;
  stats.waiting = total - std::min(total, phases);  // The phases of several devices overlap.
}

bool CallLog::isOn() { return isTracing() || logger().should_log(spdlog::level::info); }

void CallLog::writeStart() const {
  if (range_ && logger().should_log(spdlog::level::info))
    logger().info("{}, {} items, starts on {}", title(), extentText(range_->size()), device_);
}

void CallLog::write(Instant end, const Stats* stats, const char* failure) const noexcept {
  try {
    if (isTracing()) traceCall(title(), start_, end, device_, stats);
    if (!logger().should_log(spdlog::level::info)) return;
    const std::string what = range_ ? fmt::format("{}, {} items,", title(), extentText(range_->size())) : title();
    const std::string_view reason = failure;
    if (stats)
      logger().info("{} on {}: {}", what, device_, fmt::streamed(*stats));
    else
      logger().info("{} on {} failed: {}", what, device_, reason.substr(0, reason.find('\n')));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // The host's objects have changed, so the call must not seem to have failed.
  }
}

std::string CallLog::title() const { return kernel_ ? std::string(nameOfKernel(*kernel_)) : call_; }

}  // namespace rhizome::runtime
