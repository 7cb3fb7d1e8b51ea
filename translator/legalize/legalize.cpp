// The lowerings, in order. Each may produce what a later one removes.
#include "translator/legalize/legalize.hpp"

#include <llvm/Analysis/CFG.h>

#include "translator/legalize/accesses.hpp"
#include "translator/legalize/atomic_operations.hpp"
#include "translator/legalize/by_value.hpp"
#include "translator/legalize/intrinsics.hpp"
#include "translator/legalize/leftovers.hpp"
#include "translator/legalize/long_double.hpp"
#include "translator/legalize/memory_intrinsics.hpp"
#include "translator/legalize/odd_integers.hpp"
#include "translator/legalize/vectors.hpp"
#include "translator/legalize/wide_arithmetic.hpp"
#include "translator/support/llvm.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

void inEachFunction(llvm::Module& module, llvm::function_ref<void(llvm::Function&)> lower) {
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) lower(function);
}

void makeReducible(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  // LLVM's pass copes with neither switches nor doubled edges, so it sees only the functions that need it.
  if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops))
    runLlvmPasses(function, "lower-switch,break-crit-edges,fix-irreducible");
}

}  // namespace

void legalizeOperations(llvm::Module& module) {
  foldLongDoubleMaths(module);
  copyByValueArguments(module);
  inEachFunction(module, expandAtomics);
  inEachFunction(module, expandMemoryIntrinsics);
  inEachFunction(module, splitAccesses);
  scalarizeVectors(module);
  narrowLongDouble(module);
  inEachFunction(module, lowerIntrinsics);
  inEachFunction(module, expandWideArithmetic);
  inEachFunction(module, lowerIntrinsics);  // Those that wide arithmetic is made of.
  lowerOddIntegers(module);
  runLlvmPasses(module, "function(dce)");
  inEachFunction(module, refuseLeftovers);
}

void legalizeControlFlow(llvm::Module& module) { inEachFunction(module, makeReducible); }

}  // namespace rhizome::translator
