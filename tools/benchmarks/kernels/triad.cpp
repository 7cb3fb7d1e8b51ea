// STREAM's triad: bound by memory, so every wasted load or check shows.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL Triad {
  std::vector<float> a, b, c;
  float factor = 3;

  void gpuMethod() {
    const std::size_t i = globalId();
    a[i] = b[i] + factor * c[i];
  }
};

constexpr const char* triadByHand = R"(
kernel void run(global float* restrict a, global const float* restrict b, global const float* restrict c,
                float factor, ulong count) {
  const size_t i = get_global_id(0);
  if (i < count) a[i] = b[i] + factor * c[i];
})";

Job triad(Scale scale) {
  const std::size_t count = Sizes{4096, 8 << 20, 80 << 20}.at(scale);
  Noise noise;
  const auto kernel =
      std::make_shared<Triad>(Triad{std::vector<float>(count), noise.fractions(count), noise.fractions(count)});

  Job job(kernel, kernel->a, Range(count).groupedBy(256));
  job.byHand = triadByHand;
  job.arguments = {output(kernel->a), input(kernel->b), input(kernel->c), scalar(kernel->factor), scalar(count)};
  return job;
}

}  // namespace rhizome::benchmark
