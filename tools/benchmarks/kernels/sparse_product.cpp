// A sparse matrix in CSR form times a vector: the index into `x` comes from memory, so its check cannot be hoisted.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL SparseProduct {
  std::vector<int> rowStarts, columns;
  std::vector<float> values, x, y;

  void gpuMethod() {
    const int row = static_cast<int>(globalId());
    float sum = 0;
    for (int k = rowStarts[row]; k < rowStarts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
};

constexpr const char* sparseProductByHand = R"(
kernel void run(global const int* restrict rowStarts, global const int* restrict columns,
                global const float* restrict values, global const float* restrict x, global float* restrict y,
                int rows) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int k = rowStarts[row]; k < rowStarts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
})";

Job sparseProduct(Scale scale) {
  const std::size_t rows = Sizes{1024, 1 << 19, 1 << 21}.at(scale);
  const auto kernel = std::make_shared<SparseProduct>();
  Noise noise;
  kernel->rowStarts = {0};
  for (std::size_t row = 0; row < rows; ++row)
    kernel->rowStarts.push_back(kernel->rowStarts.back() + 8 + static_cast<int>(noise.below(33)));
  kernel->columns.resize(kernel->rowStarts.back());
  for (int& column : kernel->columns) column = static_cast<int>(noise.below(rows));
  kernel->values = noise.fractions(kernel->columns.size());
  kernel->x = noise.fractions(rows);
  kernel->y.resize(rows);

  Job job(kernel, kernel->y, Range(rows).groupedBy(256));
  job.byHand = sparseProductByHand;
  job.arguments = {input(kernel->rowStarts), input(kernel->columns), input(kernel->values),
                   input(kernel->x),         output(kernel->y),      scalar(static_cast<int>(rows))};
  return job;
}

}  // namespace rhizome::benchmark
