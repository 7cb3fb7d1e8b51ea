// Prints a lowered module as OpenCL C that a person can follow.
#pragma once

#include <string>
#include <vector>

#include "format/catalog.hpp"

namespace llvm {
class Function;
}

namespace rhizome::translator {

struct OpenclProgram {
  std::string source;
  std::string entry;
  /// The `arg.NAME` declarations that follow the buffer in the kernel's parameter list, in order.
  std::vector<const llvm::Function*> arguments;
  format::Needs needs;
  bool takesBufferTwice = false;  ///< Loads that are marked invariant go through a second, `restrict` pointer to it.
  format::Switches switches = 0;
};

/// Expects a legal module (see "translator/support/conventions.hpp") without recursion, in which `kernel` has no
/// parameters. `fastMath` lets the driver contract floating-point operations.
OpenclProgram emitOpencl(llvm::Function& kernel, bool fastMath);

}  // namespace rhizome::translator
