// A kernel's first launch with every cache empty, in a process of its own, beside the same with an earlier release.
#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "tools/benchmarks/harness/parts.hpp"

namespace rhizome::benchmark {
namespace {

/// Read at the start, because Khronos's loader cuts the variable short, and a child would miss the later drivers.
const std::string drivers = [] {
  const char* const names = std::getenv("OCL_ICD_FILENAMES");
  return names ? fmt::format("OCL_ICD_FILENAMES='{}'", names) : "";
}();

Contestant launchingCold(const std::string& program, const char* kernel) {
  const std::string command = fmt::format(
      "cache=$(mktemp -d) && XDG_CACHE_HOME=$cache POCL_CACHE_DIR=$cache CUDA_CACHE_PATH=$cache RHIZOME_LOG=error "
      "{} '{}' {}; status=$?; rm -r \"$cache\"; exit $status",
      drivers, program, kernel);
  return [command] {
    std::FILE* const output = popen(command.c_str(), "r");  // NOLINT(cert-env33-c)
    require(output != nullptr, command);
    double first = 0;
    double second = 0;
    const bool hasTimes = std::fscanf(output, "%lf %lf", &first, &second) == 2;  // NOLINT(cert-err34-c)
    require(pclose(output) == 0 && hasTimes, command);
    return Timing{.total = std::chrono::duration<double>(first - second)};
  };
}

}  // namespace

void firstLaunches(const Setup& setup, Table& table) {
  const std::string ours = std::filesystem::read_symlink("/proc/self/exe").replace_filename("rhizome-first-launch");
  if (setup.scale == Scale::Quick) return static_cast<void>(launchingCold(ours, "empty")());
  for (const char* kernel :
       {"empty", "stable-sort", "stod-and-snprintf", "string-streams", "map-of-strings", "ray-tracer"}) {
    const std::string what = fmt::format("cold build of {}", kernel);
    // Release 47ca92a has no string streams.
    if (setup.baseline.empty() || std::string_view(kernel) == "string-streams") {
      table.figure(what, race(setup.rounds, {launchingCold(ours, kernel)})[0].total.count(), "ms");
      continue;
    }
    const std::vector<Timing> times =
        race(setup.rounds, {launchingCold(ours, kernel), launchingCold(setup.baseline, kernel)});
    table.speedUp(what, times[0].total, "the baseline", times[1].total,
                  std::string_view(kernel) == "empty" ? Target() : Target{.gpu = 2, .cpu = 3});
  }
}

}  // namespace rhizome::benchmark
