// Implements unwinding with ordinary returns. `throw` stores the exception in a variable of the work-item, and each
// call that may throw is followed by a test of that variable.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The device library calls `rhizome.unwind(exception)` to start unwinding.
inline constexpr llvm::StringLiteral unwindName = "rhizome.unwind";

/// Expects only direct calls. Leaves no `invoke`, `landingpad` or `resume`.
void lowerExceptions(llvm::Module& module);

}  // namespace rhizome::translator
