// Looks at each branch to a fault site, and asks `Bounds` for the values that would take it.
#include "translator/transforms/specialize/check_elimination.hpp"

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

void eliminateChecks(llvm::Function& kernel, Bounds& bounds, format::Proof& proof) {
  llvm::SmallVector<std::pair<llvm::BranchInst*, bool>> provable;
  llvm::SetVector<std::uint32_t> failures;
  for (llvm::GlobalValue* reached : reachableFrom({&kernel})) {
    auto* function = llvm::dyn_cast<llvm::Function>(reached);
    if (!function) continue;
    for (llvm::BranchInst* branch : instructionsIn<llvm::BranchInst>(*function)) {
      if (!branch->isConditional() ||
          llvm::count_if(llvm::successors(branch), [](auto* side) { return isFaultBlock(*side); }) != 1)
        continue;
      const bool failsIf = isFaultBlock(*branch->getSuccessor(0));
      const auto counterexamples = bounds.counterexamples(*branch->getCondition(), failsIf, *branch->getParent());
      if (!counterexamples) continue;
      for (const Formula counterexample : *counterexamples)
        failures.insert(bounds.formulas.publish(counterexample, proof));
      provable.emplace_back(branch, failsIf);
    }
  }
  for (const auto& [branch, failsIf] : provable)
    branch->setCondition(llvm::ConstantInt::getBool(kernel.getContext(), !failsIf));
  proof.failures.assign(failures.begin(), failures.end());
}

}  // namespace rhizome::translator
