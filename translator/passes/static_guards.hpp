// A function's static has a guard, whose first byte Clang reads atomically. OpenCL has no atomic bytes.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Reads the guard's first word instead.
void widenGuardLoads(llvm::Module& module);

}  // namespace rhizome::translator
