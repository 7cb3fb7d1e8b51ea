// The `Mirror` handle: takes the locks, keeps the time, and remembers a failure.
#include "rhizome/mirror.hpp"

#include <atomic>

#include "runtime/launch/call_log.hpp"
#include "runtime/launch/id_parameters.hpp"
#include "runtime/mirror/algorithm_ranges.hpp"
#include "runtime/mirror/eviction.hpp"
#include "runtime/mirror/following.hpp"
#include "runtime/mirror/freed_blocks.hpp"
#include "runtime/mirror/launch.hpp"
#include "runtime/mirror/pull.hpp"
#include "runtime/mirror/resident_roots.hpp"
#include "runtime/support/log.hpp"

namespace rhizome {

using runtime::Phase;
using runtime::mirror::MirrorState;

struct Mirror::State {
  /// What a mirror holds from its first launch on. The host's kernels work on the objects themselves, and need none.
  struct Contents {
    Contents(const runtime::TypeHandle& first, runtime::DeviceContext& device) : state(first.module, device) {}

    MirrorState state;
    runtime::mirror::LaunchCache cache{state};
  };

  explicit State(const Device& chosen) : device(chosen), context(device.backend().context()) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { clear(); }

  void requireSound() const {
    if (hasFailed) throw Error("the mirror's contents are undefined since an earlier call on it failed; call clear()");
  }

  /// A push, a pull or a forget. Its time, but for transfers, counts as `phase`.
  Stats exchange(const char* name, Phase phase, const std::function<void(MirrorState&)>& action) {
    requireSound();
    const std::scoped_lock lock(mutex);
    if (!contents) return {};
    const std::scoped_lock deviceLock(context->mutex());
    MirrorState& state = contents->state;
    return runtime::CallLog(device.info().name, name).record([&] {
      state.buffer.startCall(phase);
      state.hasDelivered = false;
      const std::uint64_t exchanges = state.buffer.exchanges();
      try {
        sweepFreed(state);
        sweepExpired(state);
        action(state);
        contents->cache.dropOutdated();
        if (state.buffer.exchanges() != exchanges) state.buffer.device().finish();
        runtime::forgetLatestBlock();
      } catch (const GraphError&) {
        state.buffer.flush();  // No upload may outlive the call.
        throw;
      } catch (const std::exception& error) {
        hasFailed = true;
        if (!state.hasDelivered) throw;
        // The host has all that it asked for, and only the mirror's own records are lost.
        runtime::logger().warn("a pull was completed, but left its mirror needing clear(): {}", error.what());
      }
      return state.buffer.timer.finish();
    });
  }

  /// Sets `hasBegun` before it changes anything.
  Stats launch(const detail::MirroredKernel& call, const Range& range, const Options& options, bool& hasBegun) {
    runtime::Cancellation cancellation(options, runtime::nameOfKernel(*call.kernel.root));
    cancellation.check();
    std::unique_lock lock(mutex, std::defer_lock);
    std::unique_lock<std::mutex> deviceLock;
    if (context) {
      cancellation.lock(lock);
      deviceLock = std::unique_lock(context->mutex(), std::defer_lock);
      cancellation.lock(deviceLock);
    }
    hasBegun = true;
    if (!context) return device.backend().run(call.kernel, range, options).stats;
    if (!contents) contents.emplace(runtime::findType(call.kernel.root), *context);
    MirrorState& state = contents->state;
    state.buffer.startCall(Phase::Serialize);
    try {
      launchResident(state, contents->cache, deviceLock, call, range, options, cancellation);
    } catch (const runtime::mirror::Conflict&) {
      state.buffer.device().finish();
      throw;
    }
    state.buffer.device(/*isFlushed=*/false).finish();
    runtime::forgetLatestBlock();
    return state.buffer.timer.finish();
  }

  void clear() {
    const std::scoped_lock lock(mutex);
    hasFailed = false;
    if (!contents) return;
    const std::scoped_lock deviceLock(context->mutex());
    contents.reset();
  }

  Device device;
  runtime::DeviceContext* context;
  std::mutex mutex;  ///< Taken before the device's.
  std::optional<Contents> contents;
  std::atomic<bool> hasFailed = false;
};

namespace {

runtime::Region wholeRegionOf(const MirrorState& state, const detail::AnyObject& object) {
  const runtime::TypeHandle handle = runtime::findType(object.root);
  requireSameModule(state, handle);
  return rootsOf(handle.module->plans(nullptr), handle.type, object.address).front();
}

/// For a push or a forget, after which the host's value counts. The blocks that it has handed on must not go with it.
runtime::Region replacedRegionOf(MirrorState& state, const detail::AnyObject& object) {
  const runtime::Region region = wholeRegionOf(state, object);
  acceptStaleArrays(state, region);
  lookAt(state, region, runtime::mirror::Purpose::Replace);
  return region;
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
  runtime::checkIdParameters(call.kernel, range);
  bool hasBegun = false;
  try {
    return runtime::CallLog(device().info().name, *call.kernel.root, range).record([&] {
      return state_->launch(call, range, options, hasBegun);
    });
  } catch (const runtime::mirror::Conflict&) {
    throw;
  } catch (...) {
    if (hasBegun) state_->hasFailed = true;
    throw;
  }
}

void Mirror::followEmpty(const detail::AnyObject& container) {
  state_->exchange("follow", Phase::Serialize, [&](MirrorState& state) {
    if (state.residents.holdsSlot(runtime::addressOf(container.address))) followRange(state, container);
  });
}

Stats Mirror::pushObject(const detail::AnyObject& object) {
  return state_->exchange("push", Phase::Serialize, [&](MirrorState& state) {
    runtime::mirror::push(state, heldRegionsOf(state, replacedRegionOf(state, object)));
  });
}

Stats Mirror::pullObject(const detail::AnyObject& object) {
  return state_->exchange("pull", Phase::Deserialize, [&](MirrorState& state) {
    runtime::mirror::pullObject(state, wholeRegionOf(state, object));
  });
}

Stats Mirror::pull() { return state_->exchange("pull", Phase::Deserialize, runtime::mirror::pullEverything); }

void Mirror::forgetObject(const detail::AnyObject& object) {
  state_->exchange("forget", Phase::Serialize,
                   [&](MirrorState& state) { runtime::mirror::forget(state, replacedRegionOf(state, object)); });
}

void Mirror::clear() { state_->clear(); }

}  // namespace rhizome
