// Starts with every value uniform, and raises them to a fixed point.
#include "translator/analysis/item_strides.hpp"

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {
namespace {

bool isIdInFirstDimension(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call && (calleeName(*call) == "cl.get_global_id" || calleeName(*call) == "cl.get_local_id") &&
         llvm::PatternMatch::match(call->getArgOperand(0), llvm::PatternMatch::m_Zero());
}

}  // namespace

ItemStrides::ItemStrides(const llvm::Function& kernel) {
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
      const ItemStride stride = fromOperands(instruction);
      if (stride <= of(instruction)) continue;
      strides_[&instruction] = stride;
      hasChanged = true;
    }
  }
}

ItemStride ItemStrides::fromOperands(const llvm::Instruction& instruction) const {
  using llvm::Instruction;
  if (isIdInFirstDimension(instruction)) return ItemStride::One;
  if (llvm::isa<llvm::AllocaInst>(instruction) || instruction.isAtomic()) return ItemStride::Other;
  ItemStride greatest = ItemStride::Zero;
  unsigned varying = 0;
  // The condition of a select decides only which value it is, as at the edge of a grid.
  for (const llvm::Use& operand : llvm::drop_begin(instruction.operands(), llvm::isa<llvm::SelectInst>(instruction))) {
    greatest = std::max(greatest, of(*operand));
    varying += of(*operand) != ItemStride::Zero;
  }
  if (varying == 0 ||
      llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::CastInst, llvm::FreezeInst, llvm::MinMaxIntrinsic>(instruction))
    return greatest;
  switch (instruction.getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub: return varying == 1 ? greatest : ItemStride::Other;
    case Instruction::URem:
    case Instruction::SRem: return of(*instruction.getOperand(1)) == ItemStride::Zero ? greatest : ItemStride::Other;
    default: return ItemStride::Other;
  }
}

}  // namespace rhizome::translator
