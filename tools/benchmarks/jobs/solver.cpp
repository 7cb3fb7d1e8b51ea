// The solver as a user writes it: closures and algorithms, on a mirror.
#include <rhizome/algorithm.hpp>

#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark {

class MirroredSolver final : public Solver {
 public:
  MirroredSolver(const Device& device, const std::vector<double>& b)
      : x_(b.size()), r_(b), p_(b), q_(b.size()), mirror_(device), rr_(dot(r_, r_)) {}

  void step() override {
    // The closures capture variables, as they do in a solver that is one function.
    std::vector<double>&x = x_, &r = r_, &p = p_, &q = q_;
    const std::size_t n = x.size();
    mirror_.run(
        [&](std::size_t i) { q[i] = solverDiagonal * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0); }, n);
    const double alpha = rr_ / dot(p, q);
    mirror_.run(
        [&](std::size_t i) {
          x[i] += alpha * p[i];
          r[i] -= alpha * q[i];
        },
        n);
    const double next = dot(r, r), beta = next / rr_;
    rhizome::transform(mirror_, r, p.begin(), p.begin(), [beta](double ri, double pi) { return ri + beta * pi; });
    rr_ = next;
  }

  std::vector<double> solution() override {
    mirror_.pull(x_);
    return x_;
  }

 private:
  double dot(const std::vector<double>& left, const std::vector<double>& right) {
    return rhizome::transform_reduce(mirror_, left, right.begin(), 0.0);
  }

  std::vector<double> x_, r_, p_, q_;
  Mirror mirror_;
  double rr_;
};

std::unique_ptr<Solver> mirroredSolver(const Device& device, const std::vector<double>& b) {
  return std::make_unique<MirroredSolver>(device, b);
}

}  // namespace rhizome::benchmark
