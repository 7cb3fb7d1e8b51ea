// The host's half of `verify`: a kernel runs on a clone of its graph, which is then compared with the original.
#pragma once

#include <functional>
#include <memory>

#include "rhizome/report.hpp"
#include "runtime/graph/module.hpp"
#include "runtime/graph/turnover.hpp"

namespace rhizome::graph {

class Rehearsal {
 public:
  /// Clones what `kernel` and the program's variables reach. Throws `GraphError`.
  Rehearsal(const Subject& subject, void* kernel);
  ~Rehearsal();

  /// Calls `runOnHost` with the clone of `kernel`, and compares the clone (expected) with `kernel` and the variables
  /// as they are now (actual). The variables have the clone's values only during that call. `turnover` is the
  /// device's, and says what the host will have freed or left unowned in the clone.
  [[nodiscard]] Report compare(const std::function<void(void* clone)>& runOnHost, const Tolerance& tolerance,
                               const Turnover& turnover);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace rhizome::graph
