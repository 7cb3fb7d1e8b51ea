// What is known about one call site.
#pragma once

#include <atomic>
#include <mutex>

#include "rhizome/detail/stdpar/call.hpp"
#include "runtime/stdpar/timings.hpp"

class rhizome::detail::stdpar::SiteRecord {
 public:
  /// It lives until the process ends.
  static SiteRecord& of(const CallInfo& call);

  /// Calls `use` with the site's timings, which threads share.
  template <class Use>
  auto withTimings(Use use) {
    const std::scoped_lock lock(mutex_);
    return use(timings_);
  }

  std::atomic<bool> hasLogged = false;
  std::atomic<bool> hasPassedInspection = false;

 private:
  std::mutex mutex_;
  runtime::stdpar::Timings timings_;
};
