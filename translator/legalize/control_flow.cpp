// Runs LLVM's fix-irreducible pass where it is needed.
#include "translator/legalize/control_flow.hpp"

#include <llvm/Analysis/CFG.h>

#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {

void makeControlFlowReducible(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const llvm::LoopInfo loops{llvm::DominatorTree(function)};
    llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
    // The pass handles neither switches nor duplicate edges, and removing those makes code worse.
    if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops))
      runLlvmPasses(function, "lower-switch,break-crit-edges,fix-irreducible");
  }
}

}  // namespace rhizome::translator
