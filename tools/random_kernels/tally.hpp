// What a program of random kernels has found so far.
#pragma once

#include <array>
#include <cstddef>

namespace random_kernels {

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

  std::size_t wrongCount() const { return differed + failed + crashed + refused; }
};

}  // namespace random_kernels
