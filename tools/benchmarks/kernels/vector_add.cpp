// Adds two vectors: bound by memory, so every wasted load or check shows.
#include "tools/benchmarks/hand_written.hpp"

namespace rhizome::benchmark::vector_add {

struct RHIZOME_KERNEL VectorAdd {
  std::vector<float> a, b, sum;

  void gpuMethod() {
    const std::size_t i = globalId();
    sum[i] = a[i] + b[i];
  }
};

constexpr const char* byHand = R"(
kernel void run(global const float* restrict a, global const float* restrict b, global float* restrict sum, ulong n) {
  const size_t i = get_global_id(0);
  if (i < n) sum[i] = a[i] + b[i];
})";

Comparison measure(const Setup& setup) {
  const std::size_t count = setup.size(1 << 26, 1 << 12);
  const Range range = Range(count).groupedBy(256);
  std::vector<float> sum(count);
  VectorAdd kernel{sum, sum, sum};
  for (std::size_t i = 0; i < count; ++i) {
    kernel.a[i] = static_cast<float>(i) / 7;
    kernel.b[i] = static_cast<float>(i % 1000) / 3;
  }

  HandWritten peer(setup.device, byHand);
  const Comparison times = race(
      setup, [&] { return setup.device.run(kernel, range); },
      [&] { return peer.run(range, {input(kernel.a), input(kernel.b), output(sum), scalar(count)}); });
  require(kernel.sum == sum && sum.back() == kernel.a.back() + kernel.b.back(), "the sums");
  return times;
}

const Registration registration("vector-add", measure);

}  // namespace rhizome::benchmark::vector_add
