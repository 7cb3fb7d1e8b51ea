// Passes small objects to recursive functions, and back, as numbers instead of by address. The objects can then stay in
// registers, where each level of the recursion would otherwise have them on the stack.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects optimised code with direct calls. Rewrites results, parameters by value, and references to locals, where the
/// callee provably has the only access to the object and uses it at fixed offsets.
void passSmallObjectsByValue(llvm::Module& module);

}  // namespace rhizome::translator
