// The peak host memory of a job with its data. Each is measured in a process of its own, since this one keeps buffers
// from earlier launches.
#include "tools/benchmarks/harness/peak_memory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <memory>

#include "tools/benchmarks/harness/parts.hpp"

namespace rhizome::benchmark {
namespace {

/// The Khronos loader cuts this list short in the process's own environment, so it is copied before any OpenCL call.
const std::string driverList = std::getenv("OCL_ICD_FILENAMES") ? std::getenv("OCL_ICD_FILENAMES") : "";

/// A child process is told its job by the index in this list.
std::vector<NamedMirrorJob> measurableJobs() {
  std::vector<NamedMirrorJob> jobs = mirrorJobs();
  std::ranges::copy(linkedJobs(), std::back_inserter(jobs));
  return jobs;
}

void apply(Use use, const MirrorJob& job, const Device& device) {
  if (use == Use::Run) job.run(device);
  if (use != Use::Mirror) return;
  Mirror mirror(device);
  job.launch(mirror);
  mirror.pull();
  job.push(mirror);
  job.forget(mirror);
}

}  // namespace

double peakInChild(const NamedMirrorJob& job, std::size_t count, Use use) {
  const std::vector<NamedMirrorJob> jobs = measurableJobs();
  return peakInChild(std::ranges::find(jobs, job.prepare, &NamedMirrorJob::prepare) - jobs.begin(), count, use);
}

double peakInChild(std::size_t index, std::size_t count, Use use) {
  if (!driverList.empty()) setenv("OCL_ICD_FILENAMES", driverList.c_str(), /*overwrite=*/1);
  const std::string command =
      fmt::format("/proc/{}/exe --peak-of {} {} {}", getpid(), index, count, static_cast<int>(use));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> child(popen(command.c_str(), "r"), pclose);
  double peak = 0;
  require(child && std::fscanf(child.get(), "%lf", &peak) == 1, command);
  return peak;
}

double peakInThisProcess(std::size_t index, std::size_t count, Use use) {
  if (use >= Use::Graph) return roundTripPeak(index, count, use == Use::RoundTrip);
  const NamedMirrorJob named = measurableJobs().at(index);
  const Device device = use == Use::None ? Device::host() : Device::best();
  apply(use, named.prepare(count / 100), device);  // The driver's compiler is no part of it.
  MirrorJob job;
  const double peak = peakGrowth([&] { apply(use, job = named.prepare(count), device); });
  if (use != Use::None) {
    const MirrorJob expected = named.prepare(count);
    expected.run(Device::host());
    require(job.digest() == expected.digest(), named.name);
  }
  return peak;
}

void graphMemory(const Setup& setup, Table& table) {
  const std::size_t count = Sizes{2000, 1'000'000, 1'000'000}.at(setup.scale);
  for (const NamedMirrorJob& job : linkedJobs()) {
    const double data = peakInChild(job, count, Use::None), run = peakInChild(job, count, Use::Run);
    table.figure(fmt::format("{}: peak memory of device.run, {:.0f} over {:.0f} MiB", job.name, run, data), run / data,
                 "times data", Target::anywhere(4));
  }
}

}  // namespace rhizome::benchmark
