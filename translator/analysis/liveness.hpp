// Which values a function still needs after a given point.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

using LiveValues = llvm::DenseMap<llvm::BasicBlock*, llvm::SmallVector<llvm::Value*>>;

/// For each of `blocks`: the parameters and instructions of `function` that were computed before the block, and are
/// used in it or after it.
LiveValues liveInto(llvm::Function& function, llvm::ArrayRef<llvm::BasicBlock*> blocks);

}  // namespace rhizome::translator
