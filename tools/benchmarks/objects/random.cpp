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

// The state has 32-bit words, and each is renewed only as it is drawn. An item runs an engine in each lane of `Words`.
constexpr const char* randomDrawsSource = R"(
Sums draw(Words* state, int k, int next, int far) {
  Words y = (state[k] & 0x80000000U) | (state[next] & 0x7FFFFFFFU);
  state[k] = y = state[far] ^ (y >> 1) ^ (-(y & 1) & 0x9908B0DFU);
  y ^= y >> 11;
  y ^= (y << 7) & 0x9D2C5680U;
  y ^= (y << 15) & 0xEFC60000U;
  return toSums(y ^ (y >> 18));
}
kernel void run(global const Words* restrict seeds, global Sums* restrict sums, int draws) {
  const size_t i = get_global_id(0);
  Words state[624], word = state[0] = seeds[i];
  for (uint k = 1; k < 624; ++k) state[k] = word = 1812433253U * (word ^ (word >> 30)) + k;
  Sums sum = 0;
  for (int left = draws; left > 0; left -= 624) {
    for (int k = 0; k < min(left, 227); ++k) sum += draw(state, k, k + 1, k + 397);
    for (int k = 227; k < min(left, 623); ++k) sum += draw(state, k, k + 1, k - 227);
    if (left > 623) sum += draw(state, 623, 0, 396);
  }
  sums[i] = sum;
})";

HandWritten randomDrawsByHand(RandomDraws& kernel, DeviceType type) {
  const std::size_t lanes = type == DeviceType::Cpu ? 16 : 2;
  const std::string suffix = std::to_string(lanes) + "\n";
  const std::string names =
      "#define Words uint" + suffix + "#define Sums ulong" + suffix + "#define toSums convert_ulong" + suffix;
  const std::vector arguments{input(kernel.seeds), output(kernel.sums), scalar(kernel.draws)};
  return {names + randomDrawsSource, Range(kernel.seeds.size() / lanes).groupedBy(type == DeviceType::Cpu ? 16 : 64),
          arguments};
}

}  // namespace

ObjectJob randomDraws(std::size_t count) {
  const auto kernel = std::make_shared<RandomDraws>();
  Noise noise;
  kernel->seeds.resize(count);
  for (std::uint32_t& seed : kernel->seeds) seed = noise.below(1U << 31);
  kernel->sums.resize(count);

  ObjectJob job(kernel, kernel->sums, count);
  job.byHand = [kernel](DeviceType type) { return randomDrawsByHand(*kernel, type); };
  return job;
}

}  // namespace rhizome::benchmark
