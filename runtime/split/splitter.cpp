#include "runtime/split/splitter.hpp"

#include <deque>

#include "runtime/launch/console.hpp"
#include "runtime/launch/environment.hpp"
#include "runtime/launch/run.hpp"
#include "runtime/marshal/graph_lock.hpp"
#include "runtime/split/delta.hpp"
#include "runtime/split/merge.hpp"
#include "runtime/split/parts.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/parallel.hpp"

namespace rhizome::runtime::split {
namespace {

/// Runs parts in rounds, in each of which a device takes at most one.
class SplitLaunch {
 public:
  SplitLaunch(WorkerPool& workers, const TypeHandle& handle, const Range& range, const Options& options,
              Cancellation& cancellation, PhaseTimer& timer)
      : workers_(workers),
        handle_(handle),
        range_(range),
        options_(options),
        cancellation_(cancellation),
        timer_(timer),
        waiting_(workers.devices().size()) {}

  /// Updates the host's objects, fills in all of `result` but its `Stats`, and returns each device's work.
  std::vector<LoadBalancer::Timing> run(std::vector<Part> parts, RunResult& result) && {
    result.group = parts.front().portion.group;
    result.environment = environment_.start();
    isAlone_ = parts.size() == 1;
    if (!parts.front().slice) skipOverwrittenUploads(*parts.front().snapshot, range_);
    for (Part& part : parts) waiting_[part.device].push_back(std::move(part));
    while (!std::ranges::all_of(waiting_, &std::deque<Part>::empty)) runRound();
    result.allocations = allocationChanges();
    merge(results_);
    environment_.commit(generators_);
    printOutput(printed_);
    return std::move(timings_);
  }

  /// Runs a part that is the whole launch, only to learn whether it fails. Returns false if it lacks the memory.
  bool rehearse(Part whole) && try {
    isAlone_ = true;
    waiting_.front().push_back(std::move(whole));
    std::vector<Task> tasks(waiting_.size());
    std::vector<Delta> deltas = launchRound(tasks);
    if (!deltas.front().completion.passedCap.empty()) return false;
    raiseFailures(deltas);
    return true;
  } catch (const DeviceError&) {
    return false;  // Any other cause will show again in the real launch.
  }

 private:
  /// Fills in the `tasks` of the devices that have a part waiting.
  std::vector<Delta> launchRound(std::vector<Task>& tasks) {
    timer_.enter(Phase::Serialize);
    std::vector<const Task*> given(waiting_.size());
    for (std::size_t device = 0; device < waiting_.size(); ++device) {
      if (waiting_[device].empty()) continue;
      const Part& part = waiting_[device].front();
      part.snapshot->stageRows();
      tasks[device] = {requestFor(part, range_, options_, isAlone_), part.snapshot->uploads()};
      tasks[device].request.environment = environment_.start();
      tasks[device].request.elapsed = cancellation_.elapsed();
      given[device] = &tasks[device];
    }

    timer_.enter(Phase::Waiting);
    std::vector<Delta> deltas = workers_.launch(handle_, given);
    timer_.enter(Phase::Deserialize);
    const std::chrono::nanoseconds earlierBuilds = timer_.stats.build;
    count(given, deltas);
    cancellation_.postpone(timer_.stats.build - earlierBuilds);
    return deltas;
  }

  void raiseFailures(std::vector<Delta>& deltas) {
    for (Delta& delta : deltas) printed_.push_back(std::move(delta.completion.printed));
    for (std::size_t device = 0; device < deltas.size(); ++device)
      if (deltas[device].completion.hasFailed()) raise(*waiting_[device].front().snapshot, deltas[device]);
    for (const Delta& delta : deltas) {
      if (delta.completion.cancelled.empty()) continue;
      printOutput(printed_);
      throw Cancelled(delta.completion.cancelled);
    }
  }

  void runRound() {
    std::vector<Task> tasks(waiting_.size());
    std::vector<Delta> deltas = launchRound(tasks);
    raiseFailures(deltas);
    const auto hasRun = [&](std::size_t device) { return !waiting_[device].empty(); };

    // Only the part with item 0 can have changed the generators.
    for (std::size_t device = 0; device < deltas.size(); ++device)
      if (hasRun(device) && deltas[device].completion.generators != environment_.start().generators)
        generators_ = deltas[device].completion.generators;

    ResultList round(deltas.size());
    inParallel(deltas.size(), [&](std::uint64_t device) {
      if (hasRun(device))
        round[device] = std::make_unique<Result>(waiting_[device].front().snapshot, tasks[device].request,
                                                 std::move(deltas[device]));
    });
    for (std::size_t device = 0; device < round.size(); ++device) {
      if (!hasRun(device)) continue;
      results_.push_back(std::move(round[device]));
      slices_.push_back(std::move(waiting_[device].front().slice));
      waiting_[device].pop_front();
    }
  }

  [[nodiscard]] AllocationChanges allocationChanges() const {
    AllocationChanges all;
    for (const auto& result : results_) {
      std::ranges::copy(result->freed, std::back_inserter(all.freed));
      std::ranges::copy(result->unowned, std::back_inserter(all.unowned));
    }
    std::ranges::sort(all.freed, {}, [](const AllocationChanges::Entry& entry) { return entry.block.address; });
    return all;
  }

  /// Bytes add up, and a phase takes as long as its slowest device.
  void count(std::span<const Task* const> tasks, std::span<const Delta> deltas) {
    Stats& stats = timer_.stats;
    for (const auto phase : {&Stats::build, &Stats::upload, &Stats::execute, &Stats::download})
      stats.*phase +=
          std::ranges::max_element(deltas, {}, [&](const Delta& delta) { return delta.stats.*phase; })->stats.*phase;
    for (std::size_t device = 0; device < deltas.size(); ++device) {
      if (!tasks[device]) continue;
      stats.bytesToDevice += deltas[device].stats.bytesToDevice;
      stats.bytesFromDevice += deltas[device].stats.bytesFromDevice;
      for (const auto choice : {&Stats::version, &Stats::derivedArrays, &Stats::provedChecks, &Stats::deviceBytes})
        stats.*choice = std::max(stats.*choice, deltas[device].stats.*choice);
      timings_[device].items += tasks[device]->request.portion.itemCount();
      timings_[device].time += deltas[device].stats.execute;
    }
  }

  [[noreturn]] void raise(const Snapshot& snapshot, const Delta& delta) const {
    printOutput(printed_);
    DeltaSource buffer(snapshot.uploads(), delta);
    ResultView results(snapshot, buffer, delta.completion.arena);
    raiseFault(delta.completion, handle_, range_, snapshot, results);
  }

  WorkerPool& workers_;
  const TypeHandle& handle_;
  const Range& range_;
  const Options& options_;
  Cancellation& cancellation_;
  PhaseTimer& timer_;
  std::vector<std::deque<Part>> waiting_;  ///< By device.
  std::vector<LoadBalancer::Timing> timings_ = std::vector<LoadBalancer::Timing>(waiting_.size());
  bool isAlone_ = false;
  std::vector<std::shared_ptr<void>> slices_;  ///< Paths start from them.
  HostEnvironment environment_{handle_.program->itemState};
  format::Generators generators_ = environment_.start().generators;
  ResultList results_;
  std::vector<std::string> printed_;
};

std::vector<Snapshot*> snapshotsOf(std::span<const Part> parts) {
  std::vector<Snapshot*> snapshots;
  for (const Part& part : parts)
    if (snapshots.empty() || snapshots.back() != part.snapshot.get()) snapshots.push_back(part.snapshot.get());
  return snapshots;
}

}  // namespace

Splitter::Splitter(WorkerPool& workers) : workers_(workers), shares_(workers.devices().size()) {
  if (shares_.empty()) throw DeviceError("a group needs at least one device");
  if (std::ranges::count(workers.devices(), DeviceType::Host, &DeviceInfo::type) != 0)
    throw DeviceError("the host cannot take part of a split launch; give its cores an OpenCL driver, such as PoCL");
}

template <class Divide>
RunResult Splitter::launch(const detail::AnyKernel& kernel, const Range& range, const Options& options, Divide divide) {
  const TypeHandle handle = findType(kernel.root);
  PhaseTimer timer;
  Cancellation cancellation(options, handle.program->name);
  cancellation.check();
  std::unique_lock lock(mutex_);
  LoadBalancer& balancer = balancerOf(kernel.root);
  const LoadBalancer known = balancer;
  lock.unlock();

  RunResult result;
  std::vector<LoadBalancer::Timing> timings;
  const auto newLaunch = [&] { return SplitLaunch(workers_, handle, range, options, cancellation, timer); };
  withPackedRows(*handle.program, [&](Rows rows) {
    std::vector<Part> parts;
    GraphLock graphLock(cancellation);
    const Partitioner partitioner{handle, workers_.devices(), known, rows};
    // A part has shadow memory of its own, so only a launch of all items on one device finds every race.
    Part whole;
    graphLock.take([&] {
      std::vector<Snapshot*> snapshots = snapshotsOf(parts = divide(partitioner));
      whole = handle.program->isSanitized && parts.size() > 1 ? partitioner.whole(kernel.object, range) : Part();
      if (whole.snapshot) snapshots.push_back(whole.snapshot.get());
      return snapshots;
    });
    const bool mayMissRaces = whole.snapshot && !newLaunch().rehearse(std::move(whole));
    timings = newLaunch().run(std::move(parts), result);
    if (mayMissRaces)
      logger().warn("{} does not fit on one device, so SANITIZE finds no races between its parts",
                    handle.program->name);
  });

  lock.lock();
  balancer.note(timings);
  double items = 0;
  for (const LoadBalancer::Timing& timing : timings) items += static_cast<double>(timing.items);
  for (std::size_t device = 0; device < shares_.size(); ++device)
    shares_[device] = static_cast<double>(timings[device].items) / items;
  result.stats = timer.finish();
  return result;
}

RunResult Splitter::run(const detail::AnyKernel& kernel, const Range& range, const Options& options) {
  return launch(kernel, range, options,
                [&](const Partitioner& partitioner) { return partitioner.ofRange(kernel.object, range); });
}

RunResult Splitter::runEach(const detail::AnyBatch& batch, const Options& options) {
  return launch(batch.kernel, batch.size, options,
                [&](const Partitioner& partitioner) { return partitioner.ofBatch(batch); });
}

std::vector<double> Splitter::shares() const {
  const std::scoped_lock lock(mutex_);
  return shares_;
}

LoadBalancer& Splitter::balancerOf(const detail::Root* kernel) {
  return balancers_.try_emplace(kernel, workers_.devices()).first->second;
}

}  // namespace rhizome::runtime::split
