// What a launch costs beyond its work, in time and in host memory.
#include <fmt/format.h>

#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/jobs/jobs.hpp"
#include "tools/benchmarks/peers/opencl.hpp"

namespace rhizome::benchmark {

void launchOverhead(const Setup& setup, Table& table) {
  const std::size_t launches = Sizes{10, 1000, 1000}.at(setup.scale);
  const auto repeated = [&](std::function<void()> launch) {
    return timed([launches, launch = std::move(launch)] {
      for (std::size_t count = 0; count < launches; ++count) launch();
    });
  };
  const auto small = [launch = smallLaunch(setup.device)] { require(launch(), "a small launch"); };
  const std::vector<Timing> times = race(
      setup.rounds, {repeated(rawLaunch(setup.device)), repeated(emptyMirrorLaunch(setup.device)), repeated(small)});
  const auto each = [&](std::size_t index) { return times[index].total / launches; };
  table.ratio("an empty mirror.run", each(1), "raw launch", each(0), Target::onGpu(1.5));
  table.ratio("a device.run on 1 KiB", each(2), "raw launch", each(0), Target::onGpu(3));
}

void extraMemory(const Setup& setup, Table& table) {
  const Job small = vectorAdd(256);
  small.launch(setup.device, small.range);  // The driver's compiler is no part of it.
  for (const std::size_t count :
       {Sizes{1 << 16, 1 << 24, 1 << 26}.at(setup.scale), Sizes{1 << 17, 1 << 26, 1 << 28}.at(setup.scale)}) {
    const Job job = vectorAdd(count);
    const Reference reference(job);
    double growth = 0;
    reference.checking("Rhizome", job,
                       timed([&] { growth = peakGrowth([&] { job.launch(setup.device, job.range); }); }))();
    table.figure(fmt::format("extra host memory, for 3 x {} MiB", count * sizeof(float) >> 20), growth, "MiB",
                 Target::onGpu(128));
  }
}

}  // namespace rhizome::benchmark
