// The host's half of `verify`: a kernel runs on a clone of its graph, which is then compared with the original.
#pragma once

#include <functional>
#include <memory>

#include "rhizome/report.hpp"
#include "runtime/graph/module.hpp"

namespace rhizome::graph {

class Rehearsal {
 public:
  /// Clones what `kernel` and the program's variables reach, and calls `runOnHost` with the clone of `kernel`. The
  /// variables have their old values again afterwards, even if it throws.
  Rehearsal(const Subject& subject, void* kernel, const std::function<void(void* clone)>& runOnHost);
  ~Rehearsal();

  /// Compares the clone (expected) with `kernel` and the variables as they are now (actual).
  [[nodiscard]] Report compare(const Tolerance& tolerance) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace rhizome::graph
