// The host's half of `verify`: a kernel runs on a clone of its graph, which is then compared with the original.
#pragma once

#include <functional>
#include <memory>

#include "rhizome/report.hpp"
#include "runtime/marshal/allocation_changes.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime {

class ReferenceRun {
 public:
  /// Clones what `kernel` and the program's variables reach. Throws `GraphError`.
  ReferenceRun(const TypeHandle& handle, void* kernel);
  ~ReferenceRun();

  /// Calls `runOnHost` with the clone of `kernel`, and compares the clone (expected) with `kernel` and the variables
  /// as they are now (actual). The variables have the clone's values only during that call. `allocations` says what
  /// the device freed or left unowned, and so what the host's run is expected to.
  [[nodiscard]] Report compare(const std::function<void(void* clone)>& runOnHost, const Tolerance& tolerance,
                               const AllocationChanges& allocations);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace rhizome::runtime
