// The naive matrix product written as `c[i] +=`: fast only if the compiler knows that `c` overlaps nothing.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL MatrixUpdate {
  std::vector<float> a, b, c;
  std::size_t n = 0;

  void gpuMethod() {
    const std::size_t column = globalId(0);
    const std::size_t row = globalId(1);
    for (std::size_t k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
  }
};

constexpr const char* matrixUpdateByHand = R"(
kernel void run(global const float* restrict a, global const float* restrict b, global float* restrict c, ulong n) {
  const size_t column = get_global_id(0);
  const size_t row = get_global_id(1);
  if (column >= n || row >= n) return;
  for (size_t k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
})";

Job matrixUpdate(Scale scale) {
  const std::size_t n = Sizes{64, 480, 1440}.at(scale);
  Noise noise;
  const auto kernel = std::make_shared<MatrixUpdate>(
      MatrixUpdate{noise.fractions(n * n), noise.fractions(n * n), std::vector<float>(n * n), n});

  Job job(kernel, kernel->c, Range(n, n).groupedBy(32, 8));
  job.byHand = matrixUpdateByHand;
  job.arguments = {input(kernel->a), input(kernel->b), inputAndOutput(kernel->c), scalar(n)};
  return job;
}

}  // namespace rhizome::benchmark
