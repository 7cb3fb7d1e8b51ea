// Builds expression trees within each block, and cuts them where a name would help the reader.
#include "translator/emit/folding.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// Past this many operations, an expression reads better with a name.
constexpr unsigned mostFoldedOperations = 7;

struct FoldedTree {
  unsigned operations = 0;
  bool readsMemory = false;
};

bool isMovable(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call && call->isConvergent()) return false;
  return !llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) && !instruction.mayWriteToMemory();
}

/// Where the operand is evaluated: at its user or, for a phi, at the end of the incoming block.
const llvm::Instruction& placeOfUse(const llvm::Use& use) {
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser()))
    return *phi->getIncomingBlock(use)->getTerminator();
  return *llvm::cast<llvm::Instruction>(use.getUser());
}

/// A load behind `?:` or `&&` would cost a branch that the driver cannot take out again.
bool isEvaluatedConditionally(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  const bool isLogic = llvm::isa<llvm::BinaryOperator>(user) && user->getType()->isIntegerTy(1);
  return use.getOperandNo() > 0 && (isLogic || llvm::isa<llvm::SelectInst>(user));
}

void foldWithin(const llvm::BasicBlock& block, FoldedValues& folded) {
  llvm::DenseMap<const llvm::Instruction*, unsigned> writesBefore;
  unsigned writes = 0;
  for (const llvm::Instruction& instruction : block) {
    writesBefore[&instruction] = writes;
    writes += instruction.mayWriteToMemory();
  }

  llvm::DenseMap<const llvm::Value*, FoldedTree> trees;
  for (const llvm::Instruction& instruction : block) {
    if (!instruction.hasOneUse() || !isMovable(instruction) || isKernelArgument(instruction)) continue;
    const llvm::Use& use = *instruction.use_begin();
    const llvm::Instruction& place = placeOfUse(use);
    if (place.getParent() != &block) continue;

    const bool isFree = llvm::isa<llvm::CastInst, llvm::GetElementPtrInst, llvm::InsertValueInst>(instruction);
    FoldedTree tree{isFree ? 0U : 1U, instruction.mayReadFromMemory()};
    for (const llvm::Value* operand : instruction.operand_values()) {
      tree.operations += trees.lookup(operand).operations;
      tree.readsMemory |= trees.lookup(operand).readsMemory;
    }
    if (tree.readsMemory && (writesBefore[&place] != writesBefore[&instruction] || isEvaluatedConditionally(use)))
      continue;
    const bool deservesName = isSourceVariable(instruction) || (!isFree && tree.operations > mostFoldedOperations);
    if (deservesName && !llvm::isa<llvm::PHINode, llvm::BranchInst>(use.getUser())) continue;
    trees[&instruction] = tree;
    folded.insert(&instruction);
  }
}

}  // namespace

FoldedValues chooseFolded(const llvm::Function& function) {
  FoldedValues folded;
  for (const llvm::BasicBlock& block : function) foldWithin(block, folded);
  return folded;
}

bool isSourceVariable(const llvm::Value& value) { return value.getName().contains(variableSuffix); }

bool isKernelArgument(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledOperand()->getName().starts_with(argumentPrefix);
}

}  // namespace rhizome::translator
