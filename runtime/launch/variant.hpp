// Specializes the chosen version of a kernel for a large launch: it drops each check that the launch can prove, and
// uses derived copies of arrays where they pay. `RHIZOME_SPECIALIZE` overrules the judgement of what pays.
#pragma once

#include "runtime/launch/launch.hpp"

namespace rhizome::runtime {

/// What a launch runs.
struct Variant {
  static constexpr format::Switches wholeGroups = format::Switches{1} << format::wholeGroupsSwitch;
  static constexpr format::Switches cpu = format::Switches{1} << format::cpuSwitch;

  const format::Code* code;
  format::Switches switches = 0;
  std::vector<std::uint64_t> derivedInputs = {};  ///< Empty unless `code` is the derived version.
  std::vector<LaunchArray> arrays = {};
  std::size_t provedChecks = 0;

  /// Runs `version` as it is instead, on the original arrays.
  void unspecialize(const format::Code& version) {
    *this = {&version, 0, {}, std::move(arrays)};
    for (LaunchArray& array : arrays) array.usesCopies = false;
  }

  [[nodiscard]] bool mayFail() const {
    return code->mayFail && (code->safeSwitches == 0 || (code->safeSwitches & ~switches) != 0);
  }
};

/// May send the input, and build copies in its buffer. Then it takes `deviceLock`, unless that is held already.
Variant chooseVariant(DeviceContext& device, const LaunchRequest& request, LaunchInput& input,
                      std::unique_lock<std::mutex>& deviceLock, PhaseTimer& timer);

/// Takes the stoppable copy if that is needed, sets `Variant::cpu` on a CPU, and builds the result.
/// `RHIZOME_SPECIALIZE=always` keeps the forms for a GPU.
CompiledKernel& compileTuned(DeviceContext& device, const TypeHandle& kernel, Variant& variant, bool mayBeStopped);

}  // namespace rhizome::runtime
