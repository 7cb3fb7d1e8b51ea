// Counts the steps of each point of the Mandelbrot set: bound by double-precision arithmetic.
#include "tools/benchmarks/hand_written.hpp"

namespace rhizome::benchmark::mandelbrot {

struct RHIZOME_KERNEL Mandelbrot {
  std::vector<int> steps;
  int side = 0;
  int maxSteps = 0;

  void gpuMethod() {
    const int column = static_cast<int>(globalId(0));
    const int row = static_cast<int>(globalId(1));
    const double re = 3.0 * column / side - 2.0;
    const double im = 3.0 * row / side - 1.5;
    double x = 0, y = 0;
    int step = 0;
    for (; step < maxSteps && x * x + y * y < 4; ++step) {
      const double nextX = x * x - y * y + re;
      y = 2 * x * y + im;
      x = nextX;
    }
    steps[row * side + column] = step;
  }
};

constexpr const char* byHand = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void run(global int* restrict steps, int side, int maxSteps) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (column >= side || row >= side) return;
  const double re = 3.0 * column / side - 2.0;
  const double im = 3.0 * row / side - 1.5;
  double x = 0, y = 0;
  int step = 0;
  for (; step < maxSteps && x * x + y * y < 4; ++step) {
    const double nextX = x * x - y * y + re;
    y = 2 * x * y + im;
    x = nextX;
  }
  steps[row * side + column] = step;
})";

Comparison measure(const Setup& setup) {
  const std::size_t side = setup.size(setup.device.info().type == DeviceType::Cpu ? 1024 : 4096, 64);
  const Range range = Range(side, side).groupedBy(32, 8);
  std::vector<int> steps(side * side);
  Mandelbrot kernel{steps, static_cast<int>(side), 1000};

  HandWritten peer(setup.device, byHand);
  const Comparison times = race(
      setup, [&] { return setup.device.run(kernel, range); },
      [&] { return peer.run(range, {output(steps), scalar(kernel.side), scalar(kernel.maxSteps)}); });
  require(kernel.steps == steps && steps[side / 2 * side + side / 2] == kernel.maxSteps, "the step counts");
  return times;
}

const Registration registration("mandelbrot", measure);

}  // namespace rhizome::benchmark::mandelbrot
