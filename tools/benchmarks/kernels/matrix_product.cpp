// The naive matrix product with a local sum: two indexed loads in a tight loop.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL MatrixProduct {
  std::vector<float> a, b, c;
  int n = 0;

  void gpuMethod() {
    const int column = static_cast<int>(globalId(0));
    const int row = static_cast<int>(globalId(1));
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  }
};

constexpr const char* matrixProductByHand = R"(
kernel void run(global const float* restrict a, global const float* restrict b, global float* restrict c, int n) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (column >= n || row >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
})";

Job matrixProduct(Scale scale) {
  const std::size_t n = Sizes{64, 480, 1440}.at(scale);
  Noise noise;
  const auto kernel = std::make_shared<MatrixProduct>(
      MatrixProduct{noise.fractions(n * n), noise.fractions(n * n), std::vector<float>(n * n), static_cast<int>(n)});

  Job job(kernel, kernel->c, Range(n, n).groupedBy(32, 8));
  job.byHand = matrixProductByHand;
  job.arguments = {input(kernel->a), input(kernel->b), output(kernel->c), scalar(kernel->n)};
  return job;
}

}  // namespace rhizome::benchmark
