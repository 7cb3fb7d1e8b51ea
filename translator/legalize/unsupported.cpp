// Looks for floating-point types that OpenCL lacks, and for remaining intrinsics and inline assembly.
#include "translator/legalize/unsupported.hpp"

#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// The C++ name of a floating-point type in `type` that OpenCL 1.2 cannot compute with; empty if there is none.
llvm::StringRef foreignFloatIn(const llvm::Type* type) {
  if (type->isHalfTy()) return "_Float16";
  if (type->isBFloatTy()) return "__bf16";
  if (type->isFP128Ty()) return "__float128";
  for (const llvm::Type* part : type->subtypes())
    if (const llvm::StringRef name = foreignFloatIn(part); !name.empty()) return name;
  return "";
}

llvm::StringRef foreignFloatIn(const llvm::Instruction& instruction) {
  for (const llvm::Value* operand : instruction.operand_values())
    if (const llvm::StringRef name = foreignFloatIn(operand->getType()); !name.empty()) return name;
  return foreignFloatIn(instruction.getType());
}

bool isForeignCall(const llvm::CallBase& call) {
  const llvm::Intrinsic::ID intrinsic = call.getIntrinsicID();
  // `lowerRecursion` removes these two later.
  return call.isInlineAsm() || (intrinsic != llvm::Intrinsic::not_intrinsic &&
                                intrinsic != llvm::Intrinsic::stacksave && intrinsic != llvm::Intrinsic::stackrestore);
}

std::string describeOperation(const llvm::Instruction& instruction) {
  if (const llvm::StringRef type = foreignFloatIn(instruction); !type.empty()) return "the type '" + type.str() + "'";
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return call->isInlineAsm() ? "inline assembly" : "'" + call->getCalledOperand()->getName().str() + "'";
  if (instruction.isAtomic()) return "an atomic operation on this type";
  return llvm::formatv("the operation '{0}' on this type", instruction.getOpcodeName());
}

}  // namespace

void refuseOperation(const llvm::Instruction& instruction) {
  throw errorAt(instruction, describeOperation(instruction) + " has no counterpart in OpenCL");
}

void refuseUnsupported(const llvm::Function& function) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if ((call && isForeignCall(*call)) || !foreignFloatIn(instruction).empty() ||
        llvm::isa<llvm::VAArgInst, llvm::IndirectBrInst>(instruction))
      refuseOperation(instruction);
  }
}

}  // namespace rhizome::translator
