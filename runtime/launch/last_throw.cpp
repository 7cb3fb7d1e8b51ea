#include "runtime/launch/last_throw.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/support/log.hpp"

namespace rhizome::runtime {

std::shared_ptr<LastThrow>& LastThrow::ofThisThread() {
  // A launch may come from a static destructor, after the thread's variables have been destroyed.
  thread_local std::shared_ptr<LastThrow>* own = nullptr;
  if (!own) {
    own = new std::shared_ptr(std::make_shared<LastThrow>());
    thread_local const std::unique_ptr<void, void (*)(void*)> cleanUp(
        own, [](void*) { delete std::exchange(own, nullptr); });
  }
  return *own;
}

void LastThrow::clear() {
  LastThrow& own = *ofThisThread();
  const std::scoped_lock lock(own.mutex_);
  own.site_.reset();
}

void LastThrow::note(std::string_view kernel, ThrowSite site) {
  const std::string where = site.file.empty() ? "" : fmt::format(" at {}:{}", site.file, site.line);
  logger().info("work-item {} of {} threw an exception{}{}", site.workItem, kernel, where,
                site.trace.size() > 1 ? traceText(site.trace) : "");
  LastThrow& own = *ofThisThread();
  const std::scoped_lock lock(own.mutex_);
  own.site_ = std::move(site);
}

std::optional<ThrowSite> LastThrow::site() const {
  const std::scoped_lock lock(mutex_);
  return site_;
}

std::string traceText(const std::vector<StackFrame>& trace) {
  std::string text;
  for (auto frame = trace.rbegin(); frame != trace.rend();) {
    const auto next = std::find_if(frame, trace.rend(), [&](const StackFrame& other) { return other != *frame; });
    text += fmt::format("\n  {} {} at {}:{}", text.empty() ? "in" : "called from", frame->function, frame->file,
                        frame->line);
    if (next - frame > 1) text += ", repeatedly";
    frame = next;
  }
  return text;
}

}  // namespace rhizome::runtime

std::optional<rhizome::ThrowSite> rhizome::lastThrow() { return runtime::LastThrow::ofThisThread()->site(); }
