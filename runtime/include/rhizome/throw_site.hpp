// Where a kernel's exception came from. The exception keeps its own type, which has no room for that.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "rhizome/errors.hpp"

namespace rhizome {

struct ThrowSite {
  std::size_t workItem = 0;  ///< The linear id, as in a `KernelFault`.
  /// The user's own line, even if a library function that was called there threw. Empty and 0 on `Device::host()`.
  std::string file;
  unsigned line = 0;
  std::vector<StackFrame> trace = {};  ///< As in a `KernelFault`.
};

/// Of the exception that the last launch from this thread rethrew; nothing if that launch ended in any other way.
std::optional<ThrowSite> lastThrow();

}  // namespace rhizome
