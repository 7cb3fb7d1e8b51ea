// Times the kernels over objects, and compares their results with the host's.
#include "tools/benchmarks/harness/objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "tools/benchmarks/peers/opencl.hpp"

namespace rhizome::benchmark {
namespace {

/// A job's results before any launch, and after the host compiler's build of its kernel has run.
class ObjectReference {
 public:
  explicit ObjectReference(const ObjectJob& job) : job_(job) { save(initial_); }

  void resetResults() const {
    const std::byte* next = initial_.data();
    for (const std::span<std::byte> row : job_.results) {
      std::memcpy(row.data(), next, row.size());
      next += row.size();
    }
  }

  /// Throws unless the job has the results of so many launches. Then resets them.
  void check(const std::string& who, std::size_t launches) {
    if (!job_.accumulates) launches = 1;
    if (launches != expectedLaunches_) {
      save(expected_);  // Once the host has given the same, these are the expected ones.
      resetResults();
      for (std::size_t launch = 0; launch < launches; ++launch) job_.run(Device::host());
      require(!resultsAre(initial_), "the host: nothing changed");
      expectedLaunches_ = launches;
    }
    require(resultsAre(expected_), who);
    resetResults();
  }

 private:
  void save(std::vector<std::byte>& bytes) const {
    bytes.clear();
    for (const std::span<std::byte> row : job_.results) bytes.insert(bytes.end(), row.begin(), row.end());
  }

  bool resultsAre(const std::vector<std::byte>& bytes) const {
    const std::byte* next = bytes.data();
    return std::ranges::all_of(job_.results, [&](std::span<std::byte> row) {
      return std::memcmp(row.data(), std::exchange(next, next + row.size()), row.size()) == 0;
    });
  }

  const ObjectJob& job_;
  std::vector<std::byte> initial_, expected_;
  std::size_t expectedLaunches_ = 0;
};

/// Times launches by the device's clock, and counts them.
Contestant counting(std::size_t& launches, std::function<Milliseconds()> launch) {
  return paced([&launches, launch = std::move(launch)] {
    ++launches;
    const Milliseconds time = launch();
    return Timing{time, time};
  });
}

}  // namespace

void ObjectTimes::measure(const NamedObjectJob& named, const Setup& setup, Table& table) {
  const std::size_t count = named.counts.at(setup.scale) / setup.shrink;
  const ObjectJob job = named.prepare(count);
  ObjectReference reference(job);
  const OpenclKernel byHand(setup.device, job.byHand(setup.device.info().type));
  byHand.upload();

  // A mirror may change its layout at the second launch. Results are then reset, so that the timed launches must give
  // them again.
  Mirror mirror(setup.device);
  const Milliseconds firstLaunch = job.launch(mirror).total;
  Stats last = job.launch(mirror);
  job.pushResults(mirror);

  std::size_t ourLaunches = 0, theirLaunches = 0;
  const std::vector<Timing> times =
      race(setup.rounds, {counting(ourLaunches, [&] { return (last = job.launch(mirror)).execute; }),
                          counting(theirLaunches, [&] { return byHand.launch(); })});
  job.pullResults(mirror);
  reference.check("Rhizome", ourLaunches);
  byHand.download();
  reference.check("OpenCL", theirLaunches);

  const double ratio = ratios_.emplace_back(times[0].kernel / times[1].kernel);
  table.under(fmt::format("{:16}{:>10}{:>14}{:>9}{:>10}{:>10}{:>9}  target", "resident, ms", "objects", "first launch",
                          "version", "OpenCL", "Rhizome", "ratio"));
  table.line(fmt::format("{:16}{:10}{:14.0f}{:9}{:10.4f}{:10.4f}{:9.2f}  {}", named.name, count, firstLaunch.count(),
                         last.version, times[1].kernel.count(), times[0].kernel.count(), ratio,
                         table.verdict(ratio, Target::onGpu(named.mostOverHand))));
}

void ObjectTimes::summarize(Table& table) const {
  if (ratios_.empty()) return;
  const double mean = geometricMean(ratios_);
  table.line(fmt::format("{:69}{:9.2f}  {}", fmt::format("geometric mean of {}", ratios_.size()), mean,
                         table.verdict(mean, Target::anywhere(1.5))));
}

void objectsEndToEnd(const NamedObjectJob& named, const Setup& setup, Table& table) {
  const ObjectJob job = named.prepare(named.counts.at(setup.scale) / setup.shrink);
  ObjectReference reference(job);
  const OpenclKernel byHand(setup.device, job.byHand(setup.device.info().type));
  const auto checking = [&](const char* who, std::function<void()> work) -> Contestant {
    return [&reference, who, run = timed(std::move(work))] {
      const Timing timing = run();
      reference.check(who, 1);
      return timing;
    };
  };
  const std::vector<Timing> times = race(setup.rounds, {paced(checking("Rhizome", [&] { job.run(setup.device); })),
                                                        paced(checking("OpenCL", [&] { byHand.run(); }))});
  table.ratio(fmt::format("{}: device.run", named.name), times[0].total, "flattened by hand", times[1].total,
              Target::onGpu(1.0));
}

}  // namespace rhizome::benchmark
