// What the algorithms and `verify` need of a `Cluster`, without MPI's header.
#pragma once

#include <functional>
#include <vector>

#include "rhizome/detail/verification.hpp"
#include "rhizome/device.hpp"

namespace rhizome::detail {

/// All ranks make each call together.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual Stats launch(const AnyKernel& kernel, const Range& range, const Options& options) = 0;
  /// Rank 0 calls `make`. Every rank returns its result, or throws its error.
  virtual std::vector<std::byte> fromRoot(const std::function<std::vector<std::byte>()>& make) = 0;
  /// Rank 0 calls `describe`, and runs the host's half. Every rank returns its report, or throws its error.
  virtual Report verify(const Root& kernel, const std::function<Verification()>& describe) = 0;
};

}  // namespace rhizome::detail
