// Sums rows of differing lengths, each a vector of its own.
#include <numeric>

#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL RowSums {
  std::vector<std::vector<float>> rows;
  std::vector<float> sums;

  void gpuMethod() {
    const std::size_t i = globalId();
    sums[i] = std::accumulate(rows[i].begin(), rows[i].end(), 0.0F);
  }
};

constexpr const char* rowSumsByHand = R"(
kernel void run(global const uint* restrict starts, global const float* restrict values, global float* restrict sums) {
  const size_t i = get_global_id(0);
  float sum = 0;
  for (uint k = starts[i]; k < starts[i + 1]; ++k) sum += values[k];
  sums[i] = sum;
})";

Job jaggedRows(std::size_t count) {
  const auto kernel = std::make_shared<RowSums>();
  Noise noise;
  std::size_t total = 0;
  for (std::size_t row = 0; row < count; ++row)
    total += kernel->rows.emplace_back(noise.fractions(noise.below(64))).size();
  kernel->sums.resize(count);
  const auto starts = std::make_shared<std::vector<std::uint32_t>>(count + 1);
  const auto values = std::make_shared<std::vector<float>>(total);

  Job job(kernel, kernel->sums, Range(count).groupedBy(256));
  job.byHand = rowSumsByHand;
  job.arguments = {input(*starts), input(*values), output(kernel->sums)};
  // Into arrays that are allocated once, which is as fast as one thread can be.
  job.flatten = [kernel, starts, values] {
    starts->resize(1);
    values->clear();
    for (const std::vector<float>& row : kernel->rows) {
      values->insert(values->end(), row.begin(), row.end());
      starts->push_back(values->size());
    }
  };
  return job;
}

}  // namespace rhizome::benchmark
