#include "runtime/split/splitter.hpp"

#include <algorithm>
#include <cstdio>
#include <deque>

#include "rhizome/errors.hpp"
#include "runtime/core/stopwatch.hpp"
#include "runtime/graph/claim.hpp"
#include "runtime/graph/parallel.hpp"
#include "runtime/opencl/fault.hpp"
#include "runtime/split/delta.hpp"
#include "runtime/split/merge.hpp"
#include "runtime/split/parts.hpp"

namespace rhizome::split {
namespace {

/// Runs parts in rounds, in each of which a device takes at most one.
class SplitLaunch {
 public:
  SplitLaunch(Crew& crew, const graph::Subject& subject, const Range& range, const Options& options)
      : crew_(crew), subject_(subject), range_(range), options_(options), waiting_(crew.devices().size()) {
    laps.resize(waiting_.size());
  }

  void run(std::vector<Part> parts) {
    isAlone_ = parts.size() == 1;
    for (Part& part : parts) waiting_[part.device].push_back(std::move(part));
    while (!std::ranges::all_of(waiting_, &std::deque<Part>::empty)) runRound();
  }

  void commit() {
    stopwatch_.lap();
    merge(results_);
    stats.deserialize += stopwatch_.lap("deserialize");
    print();
  }

  Stats stats;
  std::vector<Pace::Lap> laps;

 private:
  void runRound() {
    std::vector<Task> tasks(waiting_.size());
    std::vector<const Task*> given(waiting_.size());
    for (std::size_t device = 0; device < waiting_.size(); ++device) {
      if (waiting_[device].empty()) continue;
      const Part& part = waiting_[device].front();
      tasks[device] = {orderFor(*part.snapshot, range_, part.portion, options_, isAlone_), part.snapshot->uploads()};
      given[device] = &tasks[device];
    }
    stats.serialize += stopwatch_.lap("serialize");

    std::vector<Delta> deltas = crew_.perform(subject_, given);
    stopwatch_.lap();
    count(given, deltas);
    for (const Delta& delta : deltas) printed_ += delta.printed;
    for (std::size_t device = 0; device < deltas.size(); ++device)
      if (deltas[device].fault.claimed) raise(*waiting_[device].front().snapshot, deltas[device]);

    ResultList round(deltas.size());
    graph::inParallel(deltas.size(), [&](std::uint64_t device) {
      if (given[device])
        round[device] =
            std::make_unique<Result>(waiting_[device].front().snapshot, tasks[device].order, std::move(deltas[device]));
    });
    for (std::size_t device = 0; device < round.size(); ++device) {
      if (!given[device]) continue;
      results_.push_back(std::move(round[device]));
      slices_.push_back(std::move(waiting_[device].front().slice));
      waiting_[device].pop_front();
    }
    stats.deserialize += stopwatch_.lap("deserialize");
  }

  /// Bytes add up, and a phase takes as long as its slowest device.
  void count(std::span<const Task* const> tasks, std::span<const Delta> deltas) {
    for (const auto phase : {&Stats::build, &Stats::upload, &Stats::execute, &Stats::download})
      stats.*phase +=
          std::ranges::max_element(deltas, {}, [&](const Delta& delta) { return delta.stats.*phase; })->stats.*phase;
    for (std::size_t device = 0; device < deltas.size(); ++device) {
      if (!tasks[device]) continue;
      stats.bytesToDevice += deltas[device].stats.bytesToDevice;
      stats.bytesFromDevice += deltas[device].stats.bytesFromDevice;
      stats.version = deltas[device].stats.version;
      laps[device].items += tasks[device]->order.portion.itemCount();
      laps[device].time += deltas[device].stats.execute;
    }
  }

  [[noreturn]] void raise(graph::Snapshot& snapshot, const Delta& delta) const {
    print();
    const graph::Outcome outcome = outcomeOf(snapshot.uploads(), delta);
    const auto exceptionAt = [&](std::uint64_t object) {
      snapshot.fetch(outcome);
      return snapshot.exceptionAt(outcome, object);
    };
    const opencl::Fault fault(delta.fault, subject_, range_.size());
    fault.refuseIfOutOfRange(std::bind_front(&graph::Staging::pathToGuarded, &snapshot.staging()));
    fault.raise(exceptionAt, outcome, delta.end);
  }

  void print() const { std::fwrite(printed_.data(), 1, printed_.size(), stdout); }

  Crew& crew_;
  const graph::Subject& subject_;
  const Range& range_;
  const Options& options_;
  core::Stopwatch stopwatch_;
  std::vector<std::deque<Part>> waiting_;  ///< By device.
  bool isAlone_ = false;
  std::vector<std::shared_ptr<void>> slices_;  ///< Paths start from them.
  ResultList results_;
  std::string printed_;
};

std::vector<graph::Snapshot*> snapshotsOf(std::span<const Part> parts) {
  std::vector<graph::Snapshot*> snapshots;
  for (const Part& part : parts)
    if (snapshots.empty() || snapshots.back() != part.snapshot.get()) snapshots.push_back(part.snapshot.get());
  return snapshots;
}

}  // namespace

Splitter::Splitter(Crew& crew) : crew_(crew), shares_(crew.devices().size()) {
  if (shares_.empty()) throw DeviceError("a group needs at least one device");
  if (std::ranges::count(crew.devices(), DeviceType::Host, &DeviceInfo::type) != 0)
    throw DeviceError("the host cannot take part of a split launch; give its cores an OpenCL driver, such as PoCL");
}

template <class Divide>
Stats Splitter::launch(const detail::AnyKernel& kernel, const Range& range, const Options& options, Divide divide) {
  const graph::Subject subject = graph::findSubject(kernel.root);
  SplitLaunch launch(crew_, subject, range, options);
  std::unique_lock lock(mutex_);
  Pace& pace = paceOf(kernel.root);
  const Pace known = pace;
  lock.unlock();

  std::vector<Part> parts;
  graph::Claim claim;
  claim.take([&] { return snapshotsOf(parts = divide(Division{subject, crew_.devices(), known})); });
  launch.run(std::move(parts));
  launch.commit();

  lock.lock();
  pace.note(launch.laps);
  double items = 0;
  for (const Pace::Lap& lap : launch.laps) items += static_cast<double>(lap.items);
  for (std::size_t device = 0; device < shares_.size(); ++device)
    shares_[device] = static_cast<double>(launch.laps[device].items) / items;
  return launch.stats;
}

Stats Splitter::run(const detail::AnyKernel& kernel, const Range& range, const Options& options) {
  return launch(kernel, range, options,
                [&](const Division& division) { return division.ofRange(kernel.object, range); });
}

Stats Splitter::runEach(const detail::AnyBatch& batch, const Options& options) {
  return launch(batch.kernel, batch.size, options, [&](const Division& division) { return division.ofBatch(batch); });
}

std::vector<double> Splitter::shares() const {
  const std::scoped_lock lock(mutex_);
  return shares_;
}

Pace& Splitter::paceOf(const detail::Root* kernel) { return paces_.try_emplace(kernel, crew_.devices()).first->second; }

}  // namespace rhizome::split
