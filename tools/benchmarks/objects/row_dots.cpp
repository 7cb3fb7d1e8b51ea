// The dot product of each row of a `vector<vector<float>>` with one vector.
#include <algorithm>

#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL RowDots {
  std::vector<std::vector<float>> rows;
  std::vector<float> weights, dots;

  void gpuMethod() {
    const std::size_t i = globalId();
    const std::vector<float>& row = rows[i];
    float sum = 0;
    for (std::size_t k = 0; k < row.size(); ++k) sum += row[k] * weights[k];
    dots[i] = sum;
  }
};

namespace {

// Each 32 rows are interleaved, four floats at a time, so that a warp reads 512 adjacent bytes.
constexpr const char* rowDotsOnGpu = R"(
kernel void run(global const float4* restrict values, global const float4* restrict weights,
                global float* restrict dots, uint width) {
  const uint i = get_global_id(0), quads = width / 4;
  values += i / 32 * 32 * quads + i % 32;
  float sum = 0;
#pragma unroll 8
  for (uint k = 0; k < quads; ++k) {
    const float4 products = values[32 * k] * weights[k];
    sum = sum + products.x + products.y + products.z + products.w;
  }
  dots[i] = sum;
})";

// Row after row. An item takes four, since each addition of one sum must wait for the last.
constexpr const char* rowDotsOnCpu = R"(
kernel void run(global const float* restrict values, global const float* restrict weights,
                global float4* restrict dots, uint width) {
  const size_t i = get_global_id(0), n = width;
  values += 4 * i * n;
  float4 sums = 0;
  for (size_t k = 0; k < n; ++k)
    sums += (float4)(values[k], values[n + k], values[2 * n + k], values[3 * n + k]) * weights[k];
  dots[i] = sums;
})";

HandWritten rowDotsByHand(RowDots& kernel, DeviceType type) {
  const std::size_t count = kernel.rows.size(), width = kernel.weights.size();
  const auto values = std::make_shared<std::vector<float>>(count * width);
  const std::vector arguments{input(*values), input(kernel.weights), output(kernel.dots),
                              scalar(static_cast<std::uint32_t>(width))};
  const auto concatenate = [&kernel, values] {
    float* next = values->data();
    for (const std::vector<float>& row : kernel.rows) next = std::copy(row.begin(), row.end(), next);
  };
  const auto interleave = [&kernel, values, count, width] {
    float* next = values->data();
    for (std::size_t first = 0; first < count; first += 32)
      for (std::size_t k = 0; k < width; k += 4)
        for (std::size_t i = first; i < first + 32; ++i, next += 4)
          std::memcpy(next, &kernel.rows[i][k], 4 * sizeof(float));
  };
  if (type == DeviceType::Cpu) return {rowDotsOnCpu, Range(count / 4).groupedBy(64), arguments, concatenate};
  return {rowDotsOnGpu, Range(count).groupedBy(256), arguments, interleave};
}

}  // namespace

ObjectJob rowDots(std::size_t count) {
  constexpr std::size_t width = 256;
  const auto kernel = std::make_shared<RowDots>();
  Noise noise;
  kernel->rows.resize(count);
  for (std::vector<float>& row : kernel->rows) row = noise.fractions(width);
  kernel->weights = noise.fractions(width);
  kernel->dots.resize(count);

  ObjectJob job(kernel, kernel->dots, count);
  job.byHand = [kernel](DeviceType type) { return rowDotsByHand(*kernel, type); };
  return job;
}

}  // namespace rhizome::benchmark
