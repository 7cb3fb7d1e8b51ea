// Sums a few entries of a table for each item, at indices that come from memory.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL Gather {
  std::vector<int> indices;
  std::vector<float> table, sums;

  void gpuMethod() {
    const std::size_t i = globalId();
    float sum = 0;
    for (std::size_t k = 0; k < 4; ++k) sum += table[indices[4 * i + k]];
    sums[i] = sum;
  }
};

constexpr const char* gatherByHand = R"(
kernel void run(global const int* restrict indices, global const float* restrict table, global float* restrict sums,
                ulong count) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  float sum = 0;
  for (size_t k = 0; k < 4; ++k) sum += table[indices[4 * i + k]];
  sums[i] = sum;
})";

Job gather(Scale scale) {
  const std::size_t count = Sizes{1024, 1 << 21, 1 << 24}.at(scale);
  const auto kernel = std::make_shared<Gather>();
  Noise noise;
  kernel->table = noise.fractions(count / 8);
  kernel->indices.resize(4 * count);
  for (int& index : kernel->indices) index = static_cast<int>(noise.below(kernel->table.size()));
  kernel->sums.resize(count);

  Job job(kernel, kernel->sums, Range(count).groupedBy(256));
  job.byHand = gatherByHand;
  job.arguments = {input(kernel->indices), input(kernel->table), output(kernel->sums), scalar(count)};
  return job;
}

}  // namespace rhizome::benchmark
