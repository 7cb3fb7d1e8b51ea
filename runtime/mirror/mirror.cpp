// The `Mirror` handle: takes the device's lock, keeps the time, and remembers a failure.
#include "rhizome/mirror.hpp"

#include <atomic>

#include "rhizome/errors.hpp"
#include "runtime/core/journal.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/stopwatch.hpp"
#include "runtime/graph/survey.hpp"
#include "runtime/mirror/departures.hpp"
#include "runtime/mirror/entries.hpp"
#include "runtime/mirror/pull.hpp"
#include "runtime/mirror/resident_launch.hpp"

namespace rhizome {

struct Mirror::State {
  /// What a mirror on an OpenCL device holds, from its first launch on.
  struct Contents {
    Contents(const graph::Subject& first, const opencl::Workbench& bench)
        : store(first.module, bench.courier, bench.device) {}

    mirror::Store store;
    mirror::Routines routines{store};
  };

  explicit State(const Device& chosen) : device(chosen) {
    if (device.info().type != DeviceType::Host) bench.emplace(opencl::workbenchOf(device.backend()));
  }

  void requireSound() const {
    if (hasFailed) throw Error("the mirror's contents are undefined since an earlier call on it failed; call clear()");
  }

  /// Calls `action` with the store, if there is one. Its own time is counted as `phase`.
  template <class Action>
  Stats exchange(const char* name, std::chrono::nanoseconds Stats::* phase, Action action) {
    requireSound();
    if (!bench) return {};
    const std::scoped_lock lock(bench->busy);
    if (!contents) return {};
    return core::Journal(device.info().name, name).record([&] {
      core::Stopwatch stopwatch;
      Stats stats = withStore(action);
      stats.*phase = stopwatch.lap() - stats.upload - stats.download;
      return stats;
    });
  }

  template <class Action>
  Stats withStore(Action action) {
    mirror::Store& store = contents->store;
    store.replica.startCall();
    store.hasDelivered = false;
    try {
      opencl::onDriver(device.info(), [&] {
        mirror::sweepFreed(store);
        mirror::sweepExpired(store);
        action(store);
        contents->routines.tidy();
        store.replica.flush();
        bench->courier.queue().finish();
      });
    } catch (const GraphError&) {
      throw;  // Nothing has changed yet.
    } catch (const std::exception& error) {
      hasFailed = true;
      if (!store.hasDelivered) throw;
      // The host has all that it asked for, and only the mirror's own records are lost.
      core::logger().warn("a pull was completed, but left its mirror needing clear(): {}", error.what());
    }
    return store.replica.stats();
  }

  Stats launch(const detail::MirroredKernel& call, const Range& range, const Options& options) {
    if (!bench) return device.backend().run(call.kernel, range, options).stats;
    const std::scoped_lock lock(bench->busy);
    return opencl::onDriver(device.info(), [&] {
      if (!contents) contents.emplace(graph::findSubject(call.kernel.root), *bench);
      contents->store.replica.startCall();
      mirror::launch(contents->store, contents->routines, *bench, call, range, options);
      bench->courier.queue().finish();
      return contents->store.replica.stats();
    });
  }

  Device device;
  std::optional<opencl::Workbench> bench;  ///< The host's kernels work on the objects themselves.
  std::optional<Contents> contents;
  std::atomic<bool> hasFailed = false;
};

namespace {

graph::Region wholeRegionOf(const mirror::Store& store, const detail::AnyObject& object) {
  const graph::Subject subject = graph::findSubject(object.root);
  mirror::requireSameModule(store, subject);
  return graph::rootsOf(subject.module->plans(nullptr), subject.type, object.address).front();
}

}  // namespace

Mirror::Mirror(const Device& device) : state_(std::make_unique<State>(device)) {}
Mirror::Mirror(Mirror&&) noexcept = default;
Mirror& Mirror::operator=(Mirror&&) noexcept = default;
Mirror::~Mirror() = default;

const Device& Mirror::device() const noexcept { return state_->device; }

Stats Mirror::launch(const detail::MirroredKernel& call, const Range& range, const Options& options) {
  state_->requireSound();
  if (range.itemCount() == 0) return {};
  try {
    return core::Journal(device().info().name, *call.kernel.root, range).record([&] {
      return state_->launch(call, range, options);
    });
  } catch (...) {
    state_->hasFailed = true;
    throw;
  }
}

Stats Mirror::pushObject(const detail::AnyObject& object) {
  return state_->exchange("push", &Stats::serialize, [&](mirror::Store& store) {
    mirror::push(store, mirror::entriesOf(store, wholeRegionOf(store, object)));
  });
}

Stats Mirror::pullObject(const detail::AnyObject& object) {
  return state_->exchange("pull", &Stats::deserialize, [&](mirror::Store& store) {
    mirror::pull(store, mirror::entriesOf(store, wholeRegionOf(store, object)));
  });
}

Stats Mirror::pull() { return state_->exchange("pull", &Stats::deserialize, mirror::pullEverything); }

void Mirror::forgetObject(const detail::AnyObject& object) {
  state_->exchange("forget", &Stats::serialize,
                   [&](mirror::Store& store) { mirror::forget(store, wholeRegionOf(store, object)); });
}

void Mirror::clear() {
  if (state_->bench) {
    const std::scoped_lock lock(state_->bench->busy);
    state_->contents.reset();
  }
  state_->hasFailed = false;
}

}  // namespace rhizome
