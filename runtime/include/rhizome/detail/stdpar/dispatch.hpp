// Sends a call of a standard parallel algorithm to a device or to libstdc++.
#pragma once

#include <memory>

#include "rhizome/detail/stdpar/algorithms.hpp"
#include "rhizome/detail/stdpar/call.hpp"
#include "rhizome/detail/stdpar/host_algorithms.hpp"

namespace rhizome::detail::stdpar {

/// Why the types of a call's arguments rule out a device; null if they do not.
template <class Algorithm, class... Arguments>
consteval const char* obstacleTo() {
  if constexpr (((isIterator<Arguments> && !isUsable<Arguments>) || ...)) {
    return "its iterators are not all random-access";
  } else if constexpr (!(isUsable<Arguments> && ...)) {
    return "an argument cannot be copied";
  } else if constexpr (!requires { Algorithm::check(std::declval<Unmarked<Arguments>>()...); }) {
    return "its arguments have types that a device cannot take";
  } else {
    switch (decltype(Algorithm::check(std::declval<Unmarked<Arguments>>()...))::value) {
      case Problem::None: return nullptr;
      case Problem::MoveIterator: return "it has move iterators";
      case Problem::NoRealElements: return "it writes through proxies, such as those of a vector<bool>";
      case Problem::OrdersAddresses: return "it orders addresses, which differ on a device";
      default: return "its function does not take or give the types that a device would use";
    }
  }
}

#ifdef __RHIZOME_TRANSLATOR__

/// In a kernel, the calling work-item does all the work.
template <class Algorithm, class Returns, class Policy, class... Arguments>
Returns call(Policy /*policy*/, CallSite /*site*/, Arguments... arguments) {
  // Dead code instantiates the kernels, and is how the translator knows that they are optional.
  if constexpr (obstacleTo<Algorithm, Arguments...>() == nullptr)
    if (false) Algorithm::offloaded(Device::host(), stdpar::forDevice(arguments)...);
  return static_cast<Returns>(Algorithm::standard(stdpar::forHost(arguments)...));
}

template <class Policy, class Run>
auto callOther(const char* /*name*/, Policy /*policy*/, CallSite /*site*/, Run run) {
  return run();
}

#else

template <class In, class Out>
bool isInPlace(const In& first, const In& /*last*/, const Out& out, const auto&... /*rest*/) {
  if constexpr (std::equality_comparable_with<In, Out>) return first == out;
  return false;
}

template <class Algorithm, class Policy, class... Arguments>
auto runOnHost(Arguments&... arguments) {
  // libstdc++'s parallel exclusive scans overwrite an element before they read it, so the sides would disagree.
  if constexpr (OneOf<Algorithm, ExclusiveScan, TransformExclusiveScan>)
    if (stdpar::isInPlace(arguments...)) return Algorithm::standard(stdpar::forHost(arguments)...);
  return Algorithm::standard(onHost<Policy>, stdpar::forHost(arguments)...);
}

/// Apart from `call`, so that the rest of that can be inlined.
template <class Algorithm, class Returns, class Policy, class... Arguments>
[[gnu::noinline]] Returns decide(Shortcut& shortcut, CallSite site, std::size_t length, Arguments... arguments) {
  static constinit char instance = 0;
  constexpr const char* obstacle = obstacleTo<Algorithm, Arguments...>();
  CallInfo info{Algorithm::name, {site.file, site.line}, &instance, 0, length, obstacle};
  std::optional<std::conditional_t<std::is_void_v<Returns>, bool, Returns>> result;
  Call::Run run;
  if constexpr (obstacle == nullptr) {
    info.function = (stdpar::functionAddressOf(arguments) + ...);
    if (length != 0 && !(stdpar::isUnderstood(arguments) && ...))
      info.obstacle = "it cannot tell whether an iterator holds its own element";
    run = [&](const OneDevice& on) {
      if constexpr (std::is_void_v<Returns>)
        Algorithm::offloaded(on, stdpar::forDevice(arguments)...);
      else
        result.emplace(Algorithm::offloaded(on, stdpar::forDevice(arguments)...));
    };
  }
  Call call(info, shortcut);
  if (!call.offload(run)) return stdpar::runOnHost<Algorithm, Policy>(arguments...);
  if constexpr (!std::is_void_v<Returns>) return *std::move(result);
}

template <class Algorithm, class Returns, class Policy, class... Arguments>
inline Returns call(Policy /*policy*/, CallSite site, Arguments... arguments) {
  static constinit thread_local Shortcut shortcut;
  std::size_t length = 0;
  if constexpr (obstacleTo<Algorithm, Arguments...>() == nullptr) length = stdpar::lengthOfCall(arguments...);
  if (shortcut.take(length)) return stdpar::runOnHost<Algorithm, Policy>(arguments...);
  return stdpar::decide<Algorithm, Returns, Policy>(shortcut, site, length, std::move(arguments)...);
}

/// For an algorithm that has no device version. `run` calls it with the given policy.
template <class Policy, class Run>
auto callOther(const char* name, Policy /*policy*/, CallSite site, Run run) {
  static constinit char instance = 0;
  Shortcut unused;
  std::optional<Call> call;
  if (currentOffload) {
    const CallInfo info{name, {site.file, site.line}, &instance, 0, 0, "it has no device version", /*isOther=*/true};
    call.emplace(info, unused).offload({});
  }
  return run(onHost<Policy>);
}

#endif

}  // namespace rhizome::detail::stdpar

#define RHIZOME_DETAIL_OVERLOAD(Policy, name, parameters, ...)                                       \
  auto name(__pstl::execution::Policy policy, RHIZOME_DETAIL_LIST parameters, __rz::CallSite site) { \
    return __rz::callOther("std::" #name, policy, site,                                              \
                           [&](const auto&... host) { return std::name(host..., __VA_ARGS__); });    \
  }
#include "rhizome/detail/stdpar/other_overloads.hpp"
#undef RHIZOME_DETAIL_OVERLOAD
