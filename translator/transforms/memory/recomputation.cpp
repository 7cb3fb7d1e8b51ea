// In SSA form an operand cannot change while its user is live, so a copy of the user computes the same value.
#include "translator/transforms/memory/recomputation.hpp"

#include <llvm/ADT/EquivalenceClasses.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

constexpr unsigned deepestRecomputation = 10;

bool isCheap(const llvm::Instruction& value) {
  if (llvm::isa<llvm::BinaryOperator>(value)) return value.getType()->isIntegerTy() && !value.isIntDivRem();
  return llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::CmpInst, llvm::SelectInst, llvm::FreezeInst>(value);
}

/// Whether `value` can be computed from nothing that has to be saved.
bool isFree(const llvm::Value& value, unsigned depth = 0) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (!instruction) return llvm::isa<llvm::Constant, llvm::Argument>(value);
  if (instruction->hasMetadata(repeatableMetadata)) return true;
  // The start of a private array is set once, and is no number that could be saved.
  if (llvm::isa<llvm::LoadInst>(value) && value.getType() == llvm::PointerType::get(value.getContext(), privateSpace))
    return true;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(instruction))
    return call->doesNotAccessMemory() && !call->isConvergent() && call->getCalledFunction()->isDeclaration() &&
           llvm::all_of(call->args(), llvm::IsaPred<llvm::Constant>);
  return depth < deepestRecomputation &&
         (isCheap(*instruction) || instruction->hasMetadata(llvm::LLVMContext::MD_invariant_load)) &&
         llvm::all_of(instruction->operand_values(), [&](const llvm::Value* part) { return isFree(*part, depth + 1); });
}

class Recomputer {
 public:
  Recomputer(llvm::ArrayRef<llvm::Value*> live, llvm::Instruction& next) : next_(next) {
    for (llvm::Value* value : live) kept_.insert(llvm::cast<llvm::Instruction>(value));
    for (std::size_t index = 0; index < kept_.size();) keepSourceOf(*kept_[index++]);
  }

  /// `value`, or its copy.
  llvm::Value* after(llvm::Value& value) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
    if (!instruction) return &value;
    if (!isFree(value) && !(isCheap(*instruction) && missingOperands(*instruction).empty())) {
      saved.insert(instruction);
      return instruction;
    }
    if (llvm::Instruction* known = copies_.lookup(instruction)) return known;
    llvm::Instruction* copy = instruction->clone();
    for (llvm::Use& operand : copy->operands()) operand.set(after(*operand));
    copy->insertBefore(&next_);
    return copies_[instruction] = copy;
  }

  llvm::SetVector<llvm::Instruction*> saved;

 private:
  llvm::SmallVector<llvm::Instruction*> missingOperands(llvm::Instruction& user) const {
    llvm::SmallVector<llvm::Instruction*> missing;
    for (llvm::Value* operand : user.operand_values())
      if (!isFree(*operand) && !kept_.contains(llvm::cast<llvm::Instruction>(operand)))
        missing.push_back(llvm::cast<llvm::Instruction>(operand));
    return missing;
  }

  /// An index may be smaller than the address that is made from it, and one pointer may yield several.
  void keepSourceOf(llvm::Instruction& value) {
    if (!llvm::isa<llvm::GetElementPtrInst, llvm::CastInst>(value)) return;
    const auto size = [&](llvm::Value* of) { return value.getDataLayout().getTypeAllocSize(of->getType()); };
    const llvm::SmallVector<llvm::Instruction*> missing = missingOperands(value);
    if (missing.size() == 1 && size(missing.front()) <= size(&value)) kept_.insert(missing.front());
  }

  llvm::Instruction& next_;
  llvm::SetVector<llvm::Instruction*> kept_;  ///< Each is either saved or computed again.
  llvm::DenseMap<llvm::Instruction*, llvm::Instruction*> copies_;
};

}  // namespace

void markRepeatable(llvm::LoadInst& load) {
  load.setMetadata(repeatableMetadata, llvm::MDNode::get(load.getContext(), {}));
}

std::vector<llvm::SmallVector<llvm::Argument*>> invariantParameters(llvm::ArrayRef<llvm::Function*> cycle) {
  // Null stands for everything that is not a parameter.
  llvm::EquivalenceClasses<llvm::Argument*> passedOn;
  passedOn.insert(nullptr);
  for (llvm::Function* callee : cycle) {
    for (llvm::CallBase* call : callsOf(callee)) {
      if (!llvm::is_contained(cycle, call->getFunction())) continue;
      for (llvm::Argument& parameter : callee->args()) {
        llvm::Value* given = call->getArgOperand(parameter.getArgNo());
        if (auto* frozen = llvm::dyn_cast<llvm::FreezeInst>(given)) given = frozen->getOperand(0);
        passedOn.unionSets(&parameter, llvm::dyn_cast<llvm::Argument>(given));
      }
    }
  }
  std::vector<llvm::SmallVector<llvm::Argument*>> sets;
  for (llvm::Argument& first : cycle.front()->args()) {
    if (passedOn.isEquivalent(&first, nullptr)) continue;
    llvm::SmallVector<llvm::Argument*> set;
    for (llvm::Function* function : cycle)
      for (llvm::Argument& parameter : function->args())
        if (passedOn.isEquivalent(&first, &parameter)) set.push_back(&parameter);
    // Each function has at least one, since it calls another. Two would be parameters that change places.
    if (set.size() == cycle.size()) sets.push_back(std::move(set));
  }
  return sets;
}

Recomputation recompute(llvm::ArrayRef<llvm::Value*> live, llvm::Instruction& next) {
  Recomputer recomputer(live, next);
  Recomputation result;
  for (llvm::Value* value : live)
    if (llvm::Value* copy = recomputer.after(*value); copy != value)
      result.copies.insert({llvm::cast<llvm::Instruction>(value), llvm::cast<llvm::Instruction>(copy)});
  result.saved = llvm::to_vector(recomputer.saved);
  return result;
}

}  // namespace rhizome::translator
