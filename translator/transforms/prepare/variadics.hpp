// OpenCL has no variadic functions.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects direct calls. Leaves no variadic definition: the extra arguments go in an array, laid out as x86-64 lays out
/// arguments on the stack. `va_start` marks the registers as used up, so Clang's own code for `va_arg` reads that
/// array.
void lowerVariadics(llvm::Module& module);

}  // namespace rhizome::translator
