// Sums an array to one value for each work-group: a strided loop, and then `groupReduce`.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL Reduction {
  std::vector<float> values, sums;
  std::size_t perGroup = 16384;

  void gpuMethod() {
    const std::size_t first = groupId() * perGroup;
    float sum = 0;
    for (std::size_t i = first + localId(); i < first + perGroup; i += groupSize()) sum += values[i];
    sum = groupReduce(sum, std::plus<>());
    if (localId() == 0) sums[groupId()] = sum;
  }
};

// Neighbours first, as in `groupReduce`, so that the sums are equal to the last bit.
constexpr const char* reductionByHand = R"(
kernel void run(global const float* restrict values, global float* restrict sums, ulong perGroup) {
  local float slots[256];
  const size_t me = get_local_id(0), count = get_local_size(0), first = get_group_id(0) * perGroup;
  float sum = 0;
  for (size_t i = first + me; i < first + perGroup; i += count) sum += values[i];
  slots[me] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t stride = 1; stride < count; stride *= 2) {
    const size_t left = 2 * stride * me;
    if (left + stride < count) slots[left] += slots[left + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (me == 0) sums[get_group_id(0)] = slots[0];
})";

Job reduction(Scale scale) {
  const std::size_t groups = Sizes{2, 1024, 16384}.at(scale);
  const auto kernel = std::make_shared<Reduction>();
  kernel->values = Noise().fractions(groups * kernel->perGroup);
  kernel->sums.resize(groups);

  Job job(kernel, kernel->sums, Range(groups * 256).groupedBy(256));
  job.hasBarriers = true;
  job.byHand = reductionByHand;
  job.arguments = {input(kernel->values), output(kernel->sums), scalar(kernel->perGroup)};
  return job;
}

}  // namespace rhizome::benchmark
