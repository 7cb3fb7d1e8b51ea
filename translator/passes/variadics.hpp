// OpenCL has no variadic functions.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Passes the extra arguments in an array, laid out as x86-64 lays out those that it has no register for.
/// `va_start` says that the registers are used up, so Clang's own code for `va_arg` reads the array.
void lowerVariadics(llvm::Module& module);

}  // namespace rhizome::translator
