// What a program of random kernels has found so far.
#pragma once

#include <array>
#include <cstddef>

namespace random_kernels {

struct MistakeKind {
  const char* name;
  const char* message;  ///< A part of the fault's.
};

/// By `Mistake::Kind`.
inline constexpr std::array<MistakeKind, 8> mistakeKinds{
    {{"heap overruns", "overruns"},
     {"overruns of globals", "overruns"},
     {"overruns of locals", "overruns"},
     {"overruns of allocations", "overruns"},
     {"uses after free", "use after free"},
     {"uses after return", "has ended"},
     {"races in global memory", "data race on 'owned["},
     {"races in shared memory", "data race on the shared variable"}}};

/// A trial is one kernel on one graph, in one way, with one cap on its version, and specialized by force or not.
struct Tally {
  std::size_t agreed = 0;
  std::size_t differed = 0;
  std::size_t failed = 0;  ///< Threw anything but a `GraphError` or the right `KernelFault`.
  std::size_t crashed = 0;
  std::size_t refused = 0;
  std::size_t skippedGraphs = 0;
  std::array<std::size_t, 3> byVersion{};  ///< The trials that ran to the end.
  std::size_t faulted = 0;                 ///< Those that agreed, by throwing the right `KernelFault`.
  std::size_t derivedLaunches = 0;
  std::size_t provedLaunches = 0;
  /// The trials that made a mistake, by its kind.
  std::array<std::size_t, mistakeKinds.size()> found{}, misnamed{}, missed{};

  std::size_t wrongCount() const { return differed + failed + crashed + refused; }
};

}  // namespace random_kernels
