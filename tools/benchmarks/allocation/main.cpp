// What noting the sizes of heap blocks costs. Two programs, linked from the same objects with and without the
// interposer, run each workload in turns.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "tools/benchmarks/allocation/workloads.hpp"

namespace {

struct WorkerResult {
  unsigned long checksum = 0;
  double cpu = 0;
  double wall = 0;
};

WorkerResult runWorker(bool isNoting, const std::string& workload) {
  const std::string command = std::string("'") + (isNoting ? NOTING_WORKER : PLAIN_WORKER) + "' " + workload;
  std::FILE* const output = popen(command.c_str(), "r");
  if (!output) throw std::runtime_error("cannot run " + command);
  WorkerResult result;
  int didNote = 0;
  const int fields = std::fscanf(output, "%d %lu %lf %lf", &didNote, &result.checksum, &result.cpu, &result.wall);
  if (pclose(output) != 0 || fields != 4) throw std::runtime_error(command + " failed");
  if ((didNote != 0) != isNoting) throw std::runtime_error(command + (isNoting ? " noted no sizes" : " noted sizes"));
  return result;
}

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void measureWorkload(const std::string& workload, int rounds) {
  std::vector<double> plainTimes, cpuRatios, wallRatios;
  for (int round = 0; round < rounds; ++round) {
    WorkerResult results[2];
    for (const bool isNoting : {round % 2 == 0, round % 2 != 0}) results[isNoting] = runWorker(isNoting, workload);
    const auto& [plain, noting] = results;
    if (plain.checksum != noting.checksum) throw std::runtime_error("the results of " + workload + " differ");
    plainTimes.push_back(plain.cpu);
    cpuRatios.push_back(noting.cpu / plain.cpu);
    wallRatios.push_back(noting.wall / plain.wall);
  }
  std::printf("| %s | %.1f | %.3f | %.3f |\n", workload.c_str(), medianOf(plainTimes), medianOf(cpuRatios),
              medianOf(wallRatios));
}

}  // namespace

int main(int count, char** arguments) try {
  const int rounds = count > 1 ? std::atoi(arguments[1]) : 21;
  if (count > 2 || rounds < 1) throw std::runtime_error("usage: rhizome-allocation-benchmark [ROUNDS]");
  std::puts("| Workload | CPU time without notes, ms | CPU time ratio | Wall time ratio |\n|---|--:|--:|--:|");
  for (const auto& workload : rhizome::benchmark::allocationWorkloads())
    measureWorkload(std::string(workload.name), rounds);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
