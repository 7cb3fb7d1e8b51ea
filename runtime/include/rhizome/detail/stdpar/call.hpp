// One call of a standard parallel algorithm, as the runtime library sees it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "rhizome/detail/algorithm/target.hpp"
#include "rhizome/offload.hpp"

namespace rhizome::detail::stdpar {

/// Lets a thread's short calls go straight to the host, without the library or a clock. Now and then one is timed
/// again.
struct Shortcut {
  std::size_t longest = 0;  ///< The length of range up to which it applies.
  unsigned callsLeft = 0;
  unsigned period = 0;

  bool take(std::size_t length) {
    if (callsLeft == 0 || length > longest || currentOffload) return false;
    --callsLeft;
    return true;
  }
};

struct CallInfo {
  const char* algorithm;
  Site site;
  const void* instance;     ///< Unique to the types of the arguments.
  std::uintptr_t function;  ///< Of any function pointers among them, which may differ in cost.
  std::size_t length;
  const char* obstacle;  ///< Why those types rule out a device; null if they do not.
  bool isOther = false;  ///< The algorithm has no device version, so `RHIZOME_STDPAR` does not apply.
};

class SiteRecord;

/// If `offload` returns false, the caller runs the algorithm on the host before this object ends, which times that.
class Call {
 public:
  Call(const CallInfo& info, Shortcut& shortcut);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  using Run = std::function<void(const OneDevice&)>;

  /// Returns whether the last call of `run` has done the work. Any other has changed nothing.
  bool offload(const Run& run);

 private:
  using Clock = std::chrono::steady_clock;

  /// If `chosen` is null, on the best device.
  bool runAsChosen(const Device* chosen, Mirror* mirror, bool isRequired, const Run& run);
  bool runIfFaster(const Run& run);
  /// Logs the cause, once for each call site.
  void stayOnHost(const std::exception& cause);
  void extendShortcut(std::size_t longest);

  CallInfo info_;
  Shortcut& shortcut_;
  SiteRecord& record_;
  std::optional<Clock::time_point> hostStart_;
  std::optional<Offload> withoutMirror_;  ///< For the calls that the host's work makes in turn.
};

}  // namespace rhizome::detail::stdpar
