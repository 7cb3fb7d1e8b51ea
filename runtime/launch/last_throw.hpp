// Keeps what `lastThrow` returns.
#pragma once

#include <memory>
#include <mutex>

#include "rhizome/throw_site.hpp"

namespace rhizome::runtime {

/// Each thread has one. A launch that runs on another thread for it uses that too.
class LastThrow {
 public:
  static std::shared_ptr<LastThrow>& ofThisThread();

  /// At the start of a launch.
  static void clear();
  /// Before the exception of `kernel` is rethrown. Logs it too.
  static void note(std::string_view kernel, ThrowSite site);

  [[nodiscard]] std::optional<ThrowSite> site() const;

 private:
  mutable std::mutex mutex_;
  std::optional<ThrowSite> site_;
};

/// One line for each frame, from the innermost, each after a line break.
std::string traceText(const std::vector<StackFrame>& trace);

}  // namespace rhizome::runtime
