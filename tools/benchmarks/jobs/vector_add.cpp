// Adds two vectors: so little work that copying is nearly all of the time.
#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL VectorAdd {
  std::vector<float> a, b, sum;

  void gpuMethod() {
    const std::size_t i = globalId();
    sum[i] = a[i] + b[i];
  }
};

constexpr const char* vectorAddByHand = R"(
kernel void run(global const float* restrict a, global const float* restrict b, global float* restrict sum,
                ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) sum[i] = a[i] + b[i];
})";

Job vectorAdd(std::size_t count) {
  Noise noise;
  const auto kernel =
      std::make_shared<VectorAdd>(VectorAdd{noise.fractions(count), noise.fractions(count), std::vector<float>(count)});

  Job job(kernel, kernel->sum, Range(count).groupedBy(256));
  job.byHand = vectorAddByHand;
  job.arguments = {input(kernel->a), input(kernel->b), output(kernel->sum), scalar(count)};
  return job;
}

}  // namespace rhizome::benchmark
