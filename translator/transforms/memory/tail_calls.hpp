// Looks at what follows a recursive call, to do it beforehand or to find that there is nothing left to do.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Computes `value`, which the block of `call` may use, before the call. Null if that is not safe. May leave
/// dead code.
llvm::Value* computeBefore(llvm::Value& value, llvm::CallBase& call, const llvm::DominatorTree& dominators);

/// Computes before each of `calls`, which are in one function, a condition under which that only returns its result.
void markTailCalls(llvm::ArrayRef<llvm::CallBase*> calls);

/// Null if none was found.
llvm::Value* tailCallCondition(const llvm::CallBase& call);

}  // namespace rhizome::translator
