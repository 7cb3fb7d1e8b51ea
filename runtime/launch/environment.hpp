// The host's side of a launch's `format::Environment`: reads glibc's generators and the clocks, and afterwards lets the
// host's streams go on from where item 0 left them.
#pragma once

#include "format/environment.hpp"
#include "format/item_state.hpp"

namespace rhizome::runtime {

/// Without `commit` it changes nothing, so an attempt that is repeated draws the same numbers.
class HostEnvironment {
 public:
  /// Reads only what `use` needs. Throws `Error` if `rand` is not the generator that glibc starts with.
  explicit HostEnvironment(const format::ItemStateUse& use);
  HostEnvironment(const HostEnvironment&) = delete;
  HostEnvironment& operator=(const HostEnvironment&) = delete;
  ~HostEnvironment();

  [[nodiscard]] const format::Environment& start() const { return start_; }
  /// The launch has succeeded, and item 0 has left the generators as `end`.
  void commit(const format::Generators& end);

 private:
  format::Environment start_{};
  std::uint64_t number_ = 0;  ///< Among the launches since the host last seeded. 0 when there is nothing to undo.
};

/// While any of these lives, `rand` draws from a spare generator. NVIDIA's compiler calls it, which would otherwise
/// move the program's own stream on.
class SpareRandomState {
 public:
  SpareRandomState();
  SpareRandomState(const SpareRandomState&) = delete;
  SpareRandomState& operator=(const SpareRandomState&) = delete;
  ~SpareRandomState();
};

/// The host has called `srand` or `srand48`, so the next launch draws what the first one after that seed did.
void noteHostSeeding();

}  // namespace rhizome::runtime
