// Looks at each branch to a fault site, and asks `Bounds` for the values that would take it.
#include "translator/transforms/specialize/check_elimination.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/transforms/specialize/check_switches.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral provableMetadata = "rhizome.provable";

bool failsIfTrue(const llvm::BranchInst& check) { return isFaultBlock(*check.getSuccessor(0)); }

}  // namespace

void proveChecks(llvm::Function& kernel, Bounds& bounds, format::Proof& proof, std::uint32_t firstSwitch) {
  llvm::SmallVector<std::pair<llvm::BranchInst*, std::uint32_t>> provable;
  llvm::MapVector<std::uint32_t, format::Switches> failures;
  std::map<std::set<std::uint32_t>, std::uint32_t> switches;  // Checks with the same failures share one.
  for (llvm::GlobalValue* reached : reachableFrom({&kernel})) {
    auto* function = llvm::dyn_cast<llvm::Function>(reached);
    if (!function) continue;
    for (llvm::BranchInst* branch : instructionsIn<llvm::BranchInst>(*function)) {
      if (!branch->isConditional() ||
          llvm::count_if(llvm::successors(branch), [](auto* side) { return isFaultBlock(*side); }) != 1)
        continue;
      const auto counterexamples =
          bounds.counterexamples(*branch->getCondition(), failsIfTrue(*branch), *branch->getParent());
      if (!counterexamples) continue;
      std::set<std::uint32_t> own;
      for (const Formula counterexample : *counterexamples) own.insert(bounds.formulas.publish(counterexample, proof));
      // When the switches run out, the remaining checks share the last.
      const std::uint32_t next = std::min<std::size_t>(firstSwitch + switches.size(), format::cpuSwitch - 1);
      const std::uint32_t index = switches.try_emplace(own, next).first->second;
      for (const std::uint32_t failure : own) failures[failure] |= format::Switches{1} << index;
      provable.emplace_back(branch, index);
    }
  }
  for (const auto& [branch, index] : provable) {
    branch->setMetadata(provableMetadata, llvm::MDNode::get(kernel.getContext(), {}));
    giveSwitch(*branch, index);
  }
  for (const auto& [failure, dependent] : failures) {
    proof.failures.push_back(failure);
    proof.switches.push_back(dependent);
  }
}

void eliminateChecks(llvm::Module& module) {
  for (llvm::Function& function : module)
    for (llvm::BranchInst* branch : instructionsIn<llvm::BranchInst>(function))
      if (branch->hasMetadata(provableMetadata))
        branch->setCondition(llvm::ConstantInt::getBool(module.getContext(), !failsIfTrue(*branch)));
}

}  // namespace rhizome::translator
