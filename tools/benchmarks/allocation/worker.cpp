// Runs one workload, and prints whether sizes were noted, its checksum, and its milliseconds of CPU and wall time.
#include <chrono>
#include <ctime>
#include <iostream>

#include "runtime/support/heap_blocks.hpp"
#include "tools/benchmarks/allocation/workloads.hpp"

int main(int count, char** arguments) {
  using namespace rhizome;
  const bool isNoting = runtime::heapBlockAt(runtime::addressOf(std::make_unique<int>().get())).has_value();
  for (const benchmark::AllocationWorkload& workload : benchmark::allocationWorkloads()) {
    if (count != 2 || workload.name != arguments[1]) continue;
    const auto wallStart = std::chrono::steady_clock::now();
    const std::clock_t cpuStart = std::clock();
    const std::uint64_t checksum = workload.run();
    const double cpu = 1000.0 * static_cast<double>(std::clock() - cpuStart) / CLOCKS_PER_SEC;
    const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - wallStart;
    std::cout << isNoting << ' ' << checksum << ' ' << cpu << ' ' << wall.count() << '\n';
    return 0;
  }
  std::cerr << "usage: " << arguments[0] << " WORKLOAD\n";
  return 2;
}
