// Removes what C cannot print, and undoes sharing that would only add variables.
#include "translator/emit/prepare.hpp"

#include "translator/emit/atomics.hpp"
#include "translator/emit/folding.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

bool isAddressOfAccess(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  return llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
}

/// Copies an address computation to each access, where it prints as a subscript. The driver merges the copies again.
void repeatAddressAtAccesses(llvm::GetElementPtrInst& address) {
  if (isSourceVariable(address)) return;
  for (llvm::Use& use : llvm::make_early_inc_range(address.uses())) {
    if (!isAddressOfAccess(use)) continue;
    llvm::Instruction* copy = address.clone();
    copy->insertBefore(llvm::cast<llvm::Instruction>(use.getUser()));
    if (address.hasName()) copy->setName(address.getName());
    use.set(copy);
  }
}

/// Gives a `default` that cannot be taken to the highest case, so that a jump table keeps its range check. Without one,
/// LLVM's x86 back end, which CPU drivers use, may copy a loop's head into its tail and mix up the loop's variables.
void fillDeadDefault(llvm::SwitchInst& choice) {
  if (!choice.defaultDestUndefined() || choice.getNumCases() == 0) return;
  const auto highest =
      std::max_element(choice.case_begin(), choice.case_end(), [](const auto& left, const auto& right) {
        return left.getCaseValue()->getValue().ult(right.getCaseValue()->getValue());
      });
  choice.getDefaultDest()->removePredecessor(choice.getParent());
  choice.setDefaultDest(highest->getCaseSuccessor());
  choice.removeCase(highest);
}

void eraseDeadCode(llvm::Function& function) {
  llvm::SmallVector<llvm::WeakTrackingVH> dead;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (llvm::isInstructionTriviallyDead(&instruction)) dead.emplace_back(&instruction);
  llvm::RecursivelyDeleteTriviallyDeadInstructions(dead);
}

}  // namespace

void prepareForEmission(llvm::Function& function) {
  for (llvm::BasicBlock& block : function)
    if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator())) fillDeadDefault(*choice);
  llvm::EliminateUnreachableBlocks(function);
  for (llvm::BasicBlock& block : function)
    if (block.getUniquePredecessor()) llvm::FoldSingleEntryPHINodes(&block);
  spellAtomicsAsBuiltins(function);

  std::vector<llvm::GetElementPtrInst*> addresses;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) addresses.push_back(address);
    const auto* hint = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (hint && hint->isAssumeLikeIntrinsic() && hint->use_empty()) instruction.eraseFromParent();
  }
  for (llvm::GetElementPtrInst* address : addresses) repeatAddressAtAccesses(*address);
  eraseDeadCode(function);
}

}  // namespace rhizome::translator
