// Tries dominating conditions first, and then scalar evolution.
#include "translator/analysis/array_indices.hpp"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

/// Whether `index <= end` at `step`, because of a dominating branch or of the `llvm.assume` that a dropped check
/// leaves.
bool isCheckedAgainst(const llvm::Value& index, const llvm::Constant& end, llvm::Instruction& step,
                      llvm::FunctionAnalysisManager& analyses) {
  namespace match = llvm::PatternMatch;
  const auto implies = [&](llvm::Value* condition, bool holds) {
    for (llvm::Value* inner = nullptr; match::match(condition, match::m_Not(match::m_Value(inner))); holds = !holds)
      condition = inner;
    return llvm::isImpliedCondition(condition, llvm::ICmpInst::ICMP_ULE, &index, &end, step.getDataLayout(), holds)
        .value_or(false);
  };
  const llvm::DominatorTree& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(*step.getFunction());
  const auto* definition = llvm::dyn_cast<llvm::Instruction>(&index);
  for (const llvm::DomTreeNode* node = dominators[step.getParent()]; node; node = node->getIDom()) {
    const llvm::BasicBlock& block = *node->getBlock();
    for (const llvm::Instruction& instruction : block) {
      if (&instruction == &step) break;
      if (llvm::isa<llvm::AssumeInst>(instruction) && implies(instruction.getOperand(0), true)) return true;
    }
    if (definition && definition->getParent() == &block) break;
    const llvm::BasicBlock* before = block.getSinglePredecessor();
    const auto* branch = before ? llvm::dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
    if (branch && branch->isConditional() && implies(branch->getCondition(), branch->getSuccessor(0) == &block))
      return true;
  }
  return false;
}

bool isCountedUpTo(llvm::Value& index, llvm::Constant& end, llvm::Instruction& step,
                   llvm::FunctionAnalysisManager& analyses) {
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(*step.getFunction());
  return evolution.isKnownPredicateAt(llvm::ICmpInst::ICMP_ULE, evolution.getSCEV(&index), evolution.getSCEV(&end),
                                      &step);
}

bool staysInItsArrays(llvm::GetElementPtrInst& step, llvm::FunctionAnalysisManager& analyses) {
  std::uint64_t length = 0;
  for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index) {
    if (!llvm::isa<llvm::ConstantInt>(index.getOperand())) {
      if (length == 0 || !index.getOperand()->getType()->isIntegerTy(64)) return false;
      llvm::Value& value = *index.getOperand();
      llvm::Constant& end = *llvm::ConstantInt::get(value.getType(), length);
      if (!isCheckedAgainst(value, end, step, analyses) && !isCountedUpTo(value, end, step, analyses)) return false;
    }
    length = index.getIndexedType()->isArrayTy() ? index.getIndexedType()->getArrayNumElements() : 0;
  }
  return true;
}

}  // namespace

llvm::DenseSet<const llvm::Value*> findInBoundsIndexing(const FunctionSet& functions) {
  llvm::DenseSet<const llvm::Value*> bounded;
  withAnalyses([&](llvm::FunctionAnalysisManager& analyses) {
    for (llvm::Function* function : functions)
      for (llvm::GetElementPtrInst* step : instructionsIn<llvm::GetElementPtrInst>(*function))
        if (staysInItsArrays(*step, analyses)) bounded.insert(step);
  });
  return bounded;
}

}  // namespace rhizome::translator
