// Finds the phis and incoming values that can share one variable, so that no copy is needed between them.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

#include "translator/emit/folding.hpp"

namespace llvm {
class Instruction;
}

namespace rhizome::translator {

/// Values that share one variable. No two are live at the same time.
using Web = llvm::SmallVector<const llvm::Instruction*, 2>;

/// Puts each value that needs a variable in one web. The copies that remain belong on the edges of the flow graph.
std::vector<Web> coalesce(const llvm::Function& function, const FoldedValues& folded);

}  // namespace rhizome::translator
