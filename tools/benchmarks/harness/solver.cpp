// A step of conjugate gradients on a mirror, beside the same five passes in hand-written OpenCL.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/jobs/jobs.hpp"
#include "tools/benchmarks/peers/opencl.hpp"

namespace rhizome::benchmark {
namespace {

/// The two solvers group their sums differently, so the last bits differ.
bool nearlyEqual(const std::vector<double>& actual, const std::vector<double>& expected) {
  const double largest = std::abs(std::ranges::max(expected, {}, [](double value) { return std::abs(value); }));
  const auto isClose = [&](double left, double right) { return std::abs(left - right) < 1e-9 * largest; };
  return std::ranges::equal(actual, expected, isClose);
}

}  // namespace

void solverStep(const Setup& setup, Table& table) {
  std::vector<double> b(Sizes{1 << 16, 1 << 24, 1 << 24}.at(setup.scale));
  std::ranges::generate(b, [noise = Noise()]() mutable { return noise.fraction() - 0.5; });
  const std::unique_ptr<Solver> ours = mirroredSolver(setup.device, b), byHand = openclSolver(setup.device, b);

  // Not `paced`, since both must take the same number of steps.
  const std::size_t steps = Sizes{2, 3, 15}.at(setup.scale);
  const auto turnOf = [steps](Solver& solver) { return inBursts(steps, timed([&solver] { solver.step(); })); };
  const std::vector<Timing> times = race(setup.rounds, {turnOf(*ours), turnOf(*byHand)});
  require(nearlyEqual(ours->solution(), byHand->solution()), "Rhizome or plain OpenCL");

  table.ratio(fmt::format("a step of conjugate gradients, 2^{} doubles", std::countr_zero(b.size())), times[0].total,
              "plain OpenCL", times[1].total, Target::onGpu(1.2));
}

}  // namespace rhizome::benchmark
