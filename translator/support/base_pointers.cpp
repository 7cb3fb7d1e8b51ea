// Where control flow mixes pointers, their bases are mixed by a new phi or select.
#include "translator/support/base_pointers.hpp"

namespace rhizome::translator {
namespace {

llvm::Value* asTypeOf(const llvm::Value& model, llvm::Value* value, llvm::Instruction& before) {
  return llvm::IRBuilder<>(&before).CreateBitOrPointerCast(value, model.getType());
}

}  // namespace

bool isAddress(llvm::Value* value) {
  if (!value->getType()->isIntegerTy(64)) return false;
  auto* operation = llvm::dyn_cast<llvm::Instruction>(value);
  switch (operation ? operation->getOpcode() : 0) {
    case llvm::Instruction::PtrToInt: return true;
    case llvm::Instruction::Add: return isAddress(operation->getOperand(0)) != isAddress(operation->getOperand(1));
    case llvm::Instruction::Sub: return isAddress(operation->getOperand(0)) && !isAddress(operation->getOperand(1));
    case llvm::Instruction::And: {
      const llvm::APInt* mask = nullptr;  // A mask that keeps the high bits aligns an address.
      return llvm::PatternMatch::match(operation->getOperand(1), llvm::PatternMatch::m_APInt(mask)) &&
             mask->isNegative() && isAddress(operation->getOperand(0));
    }
    default: return false;
  }
}

llvm::Value* BasePointers::of(llvm::Value* value) {
  if (llvm::Value* known = bases_.lookup(value)) return known;
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction) return value;
  if (llvm::isa<llvm::GetElementPtrInst, llvm::PtrToIntInst, llvm::FreezeInst>(value))
    return of(instruction->getOperand(0));
  if (llvm::isa<llvm::IntToPtrInst>(value))
    return integers_ == Integers::Follow ? ofInteger(instruction->getOperand(0)) : value;
  if (isAddress(value)) return of(instruction->getOperand(isAddress(instruction->getOperand(0)) ? 0 : 1));
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) return ofPhi(*phi);
  auto* choice = llvm::dyn_cast<llvm::SelectInst>(value);
  if (!choice) return value;
  llvm::Value* first = asTypeOf(*choice, of(choice->getTrueValue()), *choice);
  llvm::Value* second = asTypeOf(*choice, of(choice->getFalseValue()), *choice);
  return bases_[value] = llvm::IRBuilder<>(choice).CreateSelect(choice->getCondition(), first, second, "base");
}

/// For an integer that is not known to be an address, assumes that the first operand of a sum is the base.
llvm::Value* BasePointers::ofInteger(llvm::Value* value) {
  auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
  const bool isSum = sum && (sum->getOpcode() == llvm::Instruction::Add || sum->getOpcode() == llvm::Instruction::Sub);
  return isSum && !isAddress(value) ? ofInteger(sum->getOperand(0)) : of(value);
}

llvm::Value* BasePointers::ofPhi(llvm::PHINode& phi) {
  llvm::PHINode* base = llvm::IRBuilder<>(&phi).CreatePHI(phi.getType(), phi.getNumIncomingValues(), "base");
  bases_[&phi] = base;
  for (const auto& [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
    const int earlier = base->getBasicBlockIndex(block);
    llvm::Value* incoming = earlier >= 0                   ? base->getIncomingValue(earlier)
                            : phi.getType()->isPointerTy() ? of(value)
                                                           : ofInteger(value);
    base->addIncoming(asTypeOf(phi, incoming, *block->getTerminator()), block);
  }
  return base;
}

}  // namespace rhizome::translator
