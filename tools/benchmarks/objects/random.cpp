// Each item sums draws from a `std::mt19937` of its own.
#include <random>

#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL RandomDraws {
  std::vector<std::uint32_t> seeds;
  std::vector<std::uint64_t> sums;
  int draws = 1000;

  void gpuMethod() {
    const std::size_t i = globalId();
    std::mt19937 engine(seeds[i]);
    std::uint64_t sum = 0;
    for (int draw = 0; draw < draws; ++draw) sum += engine();
    sums[i] = sum;
  }
};

namespace {

// The state has 32-bit words, and each is renewed only as it is drawn. No index wraps round within a loop.
constexpr const char* randomDrawsSource = R"(
uint renewed(uint* state, int k, int next, int far) {
  uint y = (state[k] & 0x80000000) | (state[next] & 0x7FFFFFFF);
  state[k] = y = state[far] ^ (y >> 1) ^ (-(y & 1) & 0x9908B0DF);
  y ^= y >> 11;
  y ^= (y << 7) & 0x9D2C5680;
  y ^= (y << 15) & 0xEFC60000;
  return y ^ (y >> 18);
}
kernel void run(global const uint* restrict seeds, global ulong* restrict sums, int draws) {
  const size_t i = get_global_id(0);
  uint state[624], word = state[0] = seeds[i];
  for (int k = 1; k < 624; ++k) state[k] = word = 1812433253 * (word ^ (word >> 30)) + k;
  ulong sum = 0;
  for (int left = draws; left > 0; left -= 624) {
    for (int k = 0; k < min(left, 227); ++k) sum += renewed(state, k, k + 1, k + 397);
    for (int k = 227; k < min(left, 623); ++k) sum += renewed(state, k, k + 1, k - 227);
    if (left > 623) sum += renewed(state, 623, 0, 396);
  }
  sums[i] = sum;
})";

}  // namespace

ObjectJob randomDraws(std::size_t count) {
  const auto kernel = std::make_shared<RandomDraws>();
  Noise noise;
  kernel->seeds.resize(count);
  for (std::uint32_t& seed : kernel->seeds) seed = noise.below(1U << 31);
  kernel->sums.resize(count);

  ObjectJob job(kernel, kernel->sums, count);
  job.byHand = [kernel, count](DeviceType) {
    const std::vector arguments{input(kernel->seeds), output(kernel->sums), scalar(kernel->draws)};
    return HandWritten{randomDrawsSource, Range(count).groupedBy(64), arguments};
  };
  return job;
}

}  // namespace rhizome::benchmark
