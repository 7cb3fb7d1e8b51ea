// The solver that is timed: conjugate gradients for A x = b, where A has `solverDiagonal` on its diagonal and -1 on
// either side. A step has five passes: q = A p, the product p.q, the update of x and r, the product r.r, and the
// update of p.
#pragma once

#include <vector>

namespace rhizome::benchmark {

/// So close to 2 that the residual is still far from underflow after thousands of steps.
constexpr double solverDiagonal = 2.0001;

/// It starts from x = 0, and its vectors stay on its device. Each call returns when the device has finished.
class Solver {
 public:
  virtual ~Solver() = default;

  virtual void step() = 0;
  /// Brings x to the host.
  virtual std::vector<double> solution() = 0;
};

}  // namespace rhizome::benchmark
