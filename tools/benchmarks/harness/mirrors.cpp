// What each call of a mirror costs beside a `Device::run` on the same objects, in time and in host memory.
#include <fmt/format.h>

#include <optional>

#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/harness/peak_memory.hpp"

namespace rhizome::benchmark {
namespace {

std::size_t objectCount(Scale scale) { return Sizes{2000, 1'000'000, 1'000'000}.at(scale); }

void compareTimes(const NamedMirrorJob& named, const Setup& setup, Table& table) {
  const MirrorJob job = named.prepare(objectCount(setup.scale));
  std::optional<Mirror> mirror;
  // Each round starts a new mirror, outside the time.
  const Contestant first = [&, launch = timed([&] { job.launch(*mirror); })] {
    mirror.emplace(setup.device);
    return launch();
  };
  const Contestant forget = [&, call = timed([&] { job.forget(*mirror); })] {
    const Timing timing = call();
    mirror.reset();
    return timing;
  };
  const std::vector<Timing> times =
      race(setup.rounds, {timed([&] { job.run(setup.device); }), first, timed([&] { mirror->pull(); }),
                          timed([&] { job.push(*mirror); }), forget});
  const MirrorJob expected = named.prepare(objectCount(setup.scale));
  for (int step = 0; step < 2 * (setup.rounds + 1); ++step) expected.run(Device::host());
  require(job.digest() == expected.digest(), named.name);

  std::size_t index = 0;
  for (const auto& [call, most] : {std::pair{"first launch", 1.5}, {"pull", 1.5}, {"push", 1.5}, {"forget", 1.0}})
    table.ratio(fmt::format("{}: {}", named.name, call), times[++index].total, "device.run", times[0].total,
                Target::anywhere(most));
}

}  // namespace

void mirrorCalls(const Setup& setup, Table& table) {
  const std::vector<NamedMirrorJob> jobs = mirrorJobs();
  for (const NamedMirrorJob& job : jobs) compareTimes(job, setup, table);
  for (std::size_t index = 0; index < (setup.scale == Scale::Quick ? 1 : jobs.size()); ++index) {
    const double run = peakInChild(jobs[index], objectCount(setup.scale), Use::Run);
    const double mirror = peakInChild(jobs[index], objectCount(setup.scale), Use::Mirror);
    table.figure(fmt::format("{}: peak memory, {:.0f} over {:.0f} MiB", jobs[index].name, mirror, run), mirror / run,
                 "times run's", Target::anywhere(1.5));
  }
}

}  // namespace rhizome::benchmark
