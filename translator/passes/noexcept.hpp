// Keeps the meaning of `noexcept` in a kernel that does not unwind.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// Clang's function that a landing pad calls when an exception may go no further.
inline constexpr llvm::StringLiteral terminateCallName = "__clang_call_terminate";

/// Makes each `throw` that would unwind into `std::terminate` a fault. Calls from such places go to copies of their
/// callees, so nothing is tested at run time. Expects fault positions, and no handler that ends an exception.
void faultAtForbiddenThrows(llvm::Module& module, FaultSites& faults);

}  // namespace rhizome::translator
