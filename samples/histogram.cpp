// Counts the sums of three dice. Each work-group counts in shared memory, and then adds its counts to the total.
#include <array>
#include <atomic>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "sample.hpp"

constexpr std::size_t binCount = 19;

struct RHIZOME_KERNEL Histogram {
  std::vector<std::uint8_t> throws;
  std::array<std::atomic<unsigned>, binCount> counts{};

  void gpuMethod() {
    RHIZOME_SHARED std::atomic<unsigned> ofGroup[binCount];
    const auto me = rhizome::localId();
    if (me < binCount) ofGroup[me] = 0;
    rhizome::barrier();
    ofGroup[throws[rhizome::globalId()]].fetch_add(1, std::memory_order_relaxed);
    rhizome::barrier();
    if (me < binCount) counts[me].fetch_add(ofGroup[me], std::memory_order_relaxed);
  }
};

rhizome::Report countThrows(const rhizome::Device& device) {
  Histogram kernel{std::vector<std::uint8_t>(1 << 18)};
  std::mt19937 random(1);
  std::uniform_int_distribution<int> die(1, 6);
  for (std::uint8_t& sum : kernel.throws) sum = die(random) + die(random) + die(random);

  rhizome::Report report = rhizome::verify(device, kernel, rhizome::Range(kernel.throws.size()).groupedBy(256));
  for (std::size_t sum = 3; sum < binCount; ++sum)
    std::cout << std::setw(2) << sum << ' ' << std::string(kernel.counts[sum] / 600, '#') << '\n';
  return report;
}

int main() { return runSample(countThrows); }
