// Looks for floating-point types that OpenCL lacks, and for remaining intrinsics and inline assembly.
#include "translator/legalize/unsupported.hpp"

#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

llvm::StringRef foreignFloatOf(const llvm::Type* type) {
  if (type->isBFloatTy()) return "__bf16";
  if (type->isFP128Ty()) return "__float128";
  for (const llvm::Type* part : type->subtypes())
    if (const llvm::StringRef name = foreignFloatOf(part); !name.empty()) return name;
  return "";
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

UserError errorFor(const llvm::Instruction& instruction) {
  return errorAt(instruction, describeOperation(instruction) + " has no counterpart in OpenCL");
}

bool isUnsupported(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return (call && isForeignCall(*call)) || !foreignFloatIn(instruction).empty() ||
         llvm::isa<llvm::VAArgInst, llvm::IndirectBrInst>(instruction);
}

}  // namespace

llvm::StringRef foreignFloatIn(const llvm::Instruction& instruction) {
  for (const llvm::Value* operand : instruction.operand_values())
    if (const llvm::StringRef name = foreignFloatOf(operand->getType()); !name.empty()) return name;
  return foreignFloatOf(instruction.getType());
}

void refuseOperation(const llvm::Instruction& instruction) { throw errorFor(instruction); }

void refuseUnsupported(const llvm::Module& module) {
  std::set<std::pair<const llvm::DIFile*, unsigned>> lines;
  std::vector<std::string> errors;
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::DILocation* place = instruction.getDebugLoc();
      if (isUnsupported(instruction) &&
          lines.emplace(place ? place->getFile() : nullptr, place ? place->getLine() : 0).second)
        errors.emplace_back(errorFor(instruction).what());
    }
  }
  if (!errors.empty()) throw UserError(llvm::join(errors, "\n"));
}

}  // namespace rhizome::translator
