// Unwinding by returning: the exception in flight is kept in a variable of the item's, which every call that may
// throw is followed by a look at.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The device library calls `rhizome.unwind(exception)` to start unwinding.
inline constexpr llvm::StringLiteral unwindName = "rhizome.unwind";

/// Leaves no `invoke`, `landingpad` or `resume`.
void lowerExceptions(llvm::Module& module);

}  // namespace rhizome::translator
