#include "translator/passes/no_failure.hpp"

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

void dropProvableChecks(llvm::Function& kernel, Bounds& bounds, format::Proof& proof) {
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
      const auto occasions = bounds.occasions(*branch->getCondition(), failsIf, *branch->getParent());
      if (!occasions) continue;
      for (const Formula occasion : *occasions) failures.insert(bounds.formulas.publish(occasion, proof));
      provable.emplace_back(branch, failsIf);
    }
  }
  for (const auto& [branch, failsIf] : provable)
    branch->setCondition(llvm::ConstantInt::getBool(kernel.getContext(), !failsIf));
  proof.failures.assign(failures.begin(), failures.end());
}

}  // namespace rhizome::translator
