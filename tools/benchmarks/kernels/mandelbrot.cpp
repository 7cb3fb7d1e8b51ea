// Counts the steps of each point of the Mandelbrot set: bound by double-precision arithmetic.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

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

constexpr const char* mandelbrotByHand = R"(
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

Job mandelbrot(Scale scale) {
  const std::size_t side = Sizes{64, 512, 4096}.at(scale);
  const auto kernel =
      std::make_shared<Mandelbrot>(Mandelbrot{std::vector<int>(side * side), static_cast<int>(side), 1000});

  Job job(kernel, kernel->steps, Range(side, side).groupedBy(32, 8));
  job.byHand = mandelbrotByHand;
  job.arguments = {output(kernel->steps), scalar(kernel->side), scalar(kernel->maxSteps)};
  return job;
}

}  // namespace rhizome::benchmark
