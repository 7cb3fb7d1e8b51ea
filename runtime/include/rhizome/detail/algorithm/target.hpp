// Where an algorithm runs: the argument that stands in place of the standard's execution policy.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "rhizome/detail/algorithm/plan.hpp"
#include "rhizome/detail/ranks.hpp"
#include "rhizome/device_group.hpp"
#include "rhizome/group.hpp"
#include "rhizome/image.hpp"
#include "rhizome/mirror.hpp"

namespace rhizome::detail {

/// The host never runs a tiled kernel, so it does not compile one.
template <class Kernel>
struct DeviceOnly {
  Kernel kernel;

  void operator()() {
#ifdef __RHIZOME_TRANSLATOR__
    kernel();
#endif
  }
};

/// The standard container that a range is or derives from, if it is one that a mirror can follow.
template <class T>
  requires(!std::same_as<T, bool>)
const std::vector<T>* containerOf(const std::vector<T>* range) {
  return range;
}
template <class T>
const std::deque<T>* containerOf(const std::deque<T>* range) {
  return range;
}
template <class T>
const std::basic_string<T>* containerOf(const std::basic_string<T>* range) {
  return range;
}

/// A `Device`, `Mirror`, `DeviceGroup` or `Cluster`, and the line of the call. The conversions are implicit.
class AnyTarget {
 public:
  AnyTarget(const Device& device, Site site = Site::here()) : device_(&device), site_(site) {}
  AnyTarget(Mirror& mirror, Site site = Site::here()) : device_(&mirror.device()), mirror_(&mirror), site_(site) {}
  AnyTarget(const DeviceGroup& group, Site site = Site::here())
      : device_(&group.devices().front()), group_(&group), site_(site) {}
  template <std::derived_from<Ranks> Cluster>
  AnyTarget(Cluster& cluster, Site site = Site::here()) : device_(&cluster.device()), ranks_(&cluster), site_(site) {}

  const DeviceInfo& info() const { return device_->info(); }
  bool isMirror() const { return mirror_ != nullptr; }
  bool isSplit() const { return group_ || ranks_; }

  /// Has a mirror follow the container that an algorithm is given, as it would if the kernel captured it.
  template <class Elements>
  void follow(const std::remove_reference_t<Elements>& range) {
    if constexpr (std::is_lvalue_reference_v<Elements> && requires { detail::containerOf(std::addressof(range)); }) {
      if (!mirror_) return;
      const auto& container = *detail::containerOf(std::addressof(range));
      range_ = anyObject(container);
      if (container.empty()) mirror_->followEmpty(range_);
    }
  }

  /// The ranks of a cluster call this and the next two together, even for an empty range.
  template <class Kernel>
  void run(Kernel kernel, const Range& range) const {
    if (mirror_) {
      MirroredKernel call = mirroredOne<Kernel>(kernel);
      call.isAlgorithm = true;
      call.range = range_;
      mirror_->launch(call, range, {});
    } else if (group_) {
      group_->run(kernel, range);
    } else if (ranks_) {
      ranks_->launch(anyKernel(&kernel), range, {});
    } else {
      device_->run(kernel, range);
    }
  }

  /// Calls `test`, which may throw. On a cluster only rank 0's arguments count, and every rank gets its error.
  template <class Test>
  void check(Test test) const {
    if (!ranks_) return test();
    ranks_->fromRoot([&] { return test(), std::vector<std::byte>(); });
  }

  /// Calls `finish`, which sets `result`. On a cluster rank 0 does, and every rank gets the value.
  template <class T, class Finish>
  void share(T& result, Finish finish) const {
    if (!ranks_) return finish();
    bool isRoot = false;
    std::vector<std::byte> bytes = ranks_->fromRoot([&] {
      isRoot = true;
      finish();
      const Image image = rhizome::serialize(result);
      return std::vector(image.bytes().begin(), image.bytes().end());
    });
    if (!isRoot) result = std::move(*rhizome::deserialize<T>(Image(std::move(bytes))));
  }

  /// Runs the kernel that `make(form, plan)` returns, which may write `results`. Not for a split launch.
  template <bool hasTiles = true, class Make, class... Results>
  void runSteps(Make make, Results&... results) const {
    Plan plan(info(), hasTiles);
    const auto launch = [&](auto kernel) { run(std::move(kernel), Range::inSteps(plan, plan.groupItems)); };
    if (plan.form == Form::Serial) {
      launch(make(std::integral_constant<Form, Form::Serial>(), plan));
    } else if constexpr (hasTiles) {
      using Tiled = std::integral_constant<Form, Form::Tiled>;
      launch(DeviceOnly<decltype(make(Tiled(), plan))>{make(Tiled(), plan)});
    }
    (collect(results), ...);
  }

  /// Throws a `KernelFault` at the line of the call.
  [[noreturn]] void rejectShortRange(const char* role, std::size_t length, std::size_t needed) const;
  [[noreturn]] void rejectOverlap() const;
  [[noreturn]] void rejectBackwardRange() const;

 private:
  /// A mirror would go on holding a result that owns memory.
  template <class T>
  void collect(T& result) const {
    if constexpr (!Number<T>) {
      if (!mirror_) return;
      mirror_->pull(result);
      mirror_->forget(result);
    }
  }

  [[noreturn]] void reject(const std::string& message, std::size_t element) const;

  const Device* device_;
  Mirror* mirror_ = nullptr;
  const DeviceGroup* group_ = nullptr;
  Ranks* ranks_ = nullptr;
  AnyObject range_ = {};
  Site site_;
};

/// A `Device` or a `Mirror`.
class OneDevice : public AnyTarget {
 public:
  OneDevice(const Device& device, Site site = Site::here()) : AnyTarget(device, site) {}
  OneDevice(Mirror& mirror, Site site = Site::here()) : AnyTarget(mirror, site) {}

  template <class Several>
    requires std::derived_from<Several, DeviceGroup> || std::derived_from<Several, Ranks>
  OneDevice(const Several& several) : AnyTarget(Device::host()) {
    static_assert(sizeof several == 0,
                  "scans, selections, sorts and merges take a Device or a Mirror, not a DeviceGroup or a Cluster");
  }
};

}  // namespace rhizome::detail

/// Defines the overload of an algorithm that takes a range in place of its first two iterators.
#define RHIZOME_DETAIL_RANGE_OVERLOAD(name, Target)                                            \
  template <std::ranges::range Elements, class... Rest>                                        \
  decltype(auto) name(detail::Target on, Elements&& range, Rest&&... rest) {                   \
    on.follow<Elements>(range);                                                                \
    const auto first = std::ranges::begin(range);                                              \
    return rhizome::name(on, first, detail::endOf(range, first), std::forward<Rest>(rest)...); \
  }
