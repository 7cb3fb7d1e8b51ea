// Finds out what a call would ask of a device, and whether it can go at all, without opening one or changing anything.
#pragma once

#include "rhizome/detail/stdpar/call.hpp"
#include "runtime/stdpar/timings.hpp"

namespace rhizome::runtime::stdpar {

struct Inspection {
  Demand demand;
  bool hasKernel = false;  ///< An algorithm launches none for some short ranges.
  bool usesAtomics = false;
};

/// Throws the `Error` that a launch would, if that is about the kernel's code or its objects.
Inspection inspect(const detail::stdpar::Call::Run& run, detail::Site site);

}  // namespace rhizome::runtime::stdpar
