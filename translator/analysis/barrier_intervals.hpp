// Finds where a shared variable is only read. All items of a group are always in one *barrier interval*: the code that
// they can reach from their last barrier without passing another.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The instructions of `kernel` that share no interval with a write of `variable`, which is `RHIZOME_SHARED`. Empty if
/// its address goes out of sight.
llvm::DenseSet<const llvm::Instruction*> whereOnlyRead(const llvm::GlobalVariable& variable,
                                                       const llvm::Function& kernel);

}  // namespace rhizome::translator
