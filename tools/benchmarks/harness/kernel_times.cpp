// One row for each kernel, and the means below them.
#include "tools/benchmarks/harness/kernel_times.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/benchmarks/peers/cuda.hpp"
#include "tools/benchmarks/peers/opencl.hpp"

namespace rhizome::benchmark {

void KernelTimes::measure(std::size_t index, const Setup& setup, Table& table) {
  const char* name = checkedKernels()[index].name;
  const Job job = checkedKernels()[index].prepare(setup.scale);
  const Job bare = uncheckedKernels()[index].prepare(setup.scale);
  const Reference reference(job);
  const Timing host = reference.checking("the host", job, launching(job, Device::host(), hostRange(job)))();

  std::vector contestants{reference.checking("OpenCL", job, plainOpencl(setup.device, job)),
                          reference.checking("Rhizome", job, launching(job, setup.device, job.range)),
                          reference.checking("UNCHECKED", bare, launching(bare, setup.device, bare.range))};
  const bool inCuda = setup.cuda && setup.cuda->has(name);
  if (inCuda) contestants.push_back(reference.checking("CUDA", job, setup.cuda->running(name, job)));
  const std::vector<Timing> times = race(setup.rounds, contestants);
  const Milliseconds byHand = times[0].kernel, checked = times[1].kernel, unchecked = times[2].kernel;
  checked_.push_back(checked / byHand);
  unchecked_.push_back(unchecked / byHand);

  table.under(fmt::format("{:16}{:>10}{:>10}{:>7}{:>11}{:>7}{:>10}{:>12}{:>14}", "kernel ms", "OpenCL", "checked",
                          "ratio", "UNCHECKED", "ratio", "CUDA", "host cores", "over checked"));
  table.line(fmt::format("{:16}{:10.3f}{:10.3f}{:7.2f}{:11.3f}{:7.2f}{:>10}{:12.1f}{:14.1f}", name, byHand.count(),
                         checked.count(), checked_.back(), unchecked.count(), unchecked_.back(),
                         inCuda ? fmt::format("{:.3f}", times[3].kernel.count()) : "-", host.total.count(),
                         host.total / checked));
}

void KernelTimes::summarize(Table& table) const {
  if (checked_.empty()) return;
  const auto row = [&](const char* what, double ratio, const Target& target) {
    table.line(fmt::format("{:36}{:7.2f}  {}", what, ratio, table.verdict(ratio, target)));
  };
  row("geometric mean, checked", geometricMean(checked_), {.gpu = 1.10, .cpu = 1.15});
  row("worst, checked", std::ranges::max(checked_), Target::onGpu(1.30));
  row("geometric mean, UNCHECKED", geometricMean(unchecked_), Target::onGpu(1.03));
}

}  // namespace rhizome::benchmark
