// Conversions go through the leading 64 bits and `ldexp`. Division uses LLVM's shift-and-subtract loop.
#include "translator/legalize/wide_arithmetic.hpp"

#include <llvm/Transforms/Utils/IntegerDivision.h>

#include "translator/legalize/replace.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

bool isWide(const llvm::Type* type) { return type->isIntegerTy() && type->getIntegerBitWidth() > 64; }

/// How far a number of `length` bits must be shifted right to fit one word.
llvm::Value* excessOverWord(llvm::IRBuilderBase& builder, llvm::Value* length) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, builder.CreateSub(length, builder.getInt32(64)),
                                       builder.getInt32(0));
}

/// Converts the leading 64 bits. The last of them also records whether any lower bit is set, which decides ties.
llvm::Value* realFromWide(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* real, bool isSigned) {
  llvm::Type* type = value->getType();
  llvm::Value* isNegative = isSigned ? builder.CreateIsNeg(value) : builder.getFalse();
  llvm::Value* magnitude = builder.CreateSelect(isNegative, builder.CreateNeg(value), value);
  llvm::Value* zeros = builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, magnitude, builder.getFalse());
  llvm::Value* excess = excessOverWord(builder, builder.CreateSub(builder.getInt32(type->getIntegerBitWidth()),
                                                                  builder.CreateTrunc(zeros, builder.getInt32Ty())));
  llvm::Value* shift = builder.CreateZExt(excess, type);
  llvm::Value* leading = builder.CreateLShr(magnitude, shift);
  llvm::Value* isInexact = builder.CreateICmpNE(builder.CreateShl(leading, shift), magnitude);
  llvm::Type* word = builder.getInt64Ty();
  leading = builder.CreateOr(builder.CreateTrunc(leading, word), builder.CreateZExt(isInexact, word));
  llvm::Value* result = builder.CreateLdexp(builder.CreateUIToFP(leading, real), excess);
  return builder.CreateSelect(isNegative, builder.CreateFNeg(result), result);
}

llvm::Value* wideFromReal(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* type) {
  llvm::Value* magnitude = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
  llvm::Value* parts =
      builder.CreateIntrinsic(llvm::Intrinsic::frexp, {value->getType(), builder.getInt32Ty()}, {magnitude});
  llvm::Value* excess = excessOverWord(builder, builder.CreateExtractValue(parts, 1));
  llvm::Value* leading =
      builder.CreateFPToUI(builder.CreateLdexp(magnitude, builder.CreateNeg(excess)), builder.getInt64Ty());
  llvm::Value* result = builder.CreateShl(builder.CreateZExt(leading, type), builder.CreateZExt(excess, type));
  llvm::Value* isNegative = builder.CreateFCmpOLT(value, llvm::ConstantFP::getZero(value->getType()));
  return builder.CreateSelect(isNegative, builder.CreateNeg(result), result);
}

llvm::Value* expandWideConversion(llvm::IRBuilderBase& builder, llvm::CastInst& cast) {
  if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(cast) && isWide(cast.getSrcTy()))
    return realFromWide(builder, cast.getOperand(0), cast.getDestTy(), llvm::isa<llvm::SIToFPInst>(cast));
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast) && isWide(cast.getDestTy()))
    return wideFromReal(builder, cast.getOperand(0), cast.getDestTy());
  return nullptr;
}

}  // namespace

void expandWideArithmetic(llvm::Function& function) {
  replaceEach<llvm::CastInst>(function, expandWideConversion);
  for (llvm::BinaryOperator* operation : instructionsIn<llvm::BinaryOperator>(function)) {
    if (!operation->isIntDivRem() || !isWide(operation->getType())) continue;
    const bool isRemainder =
        operation->getOpcode() == llvm::Instruction::SRem || operation->getOpcode() == llvm::Instruction::URem;
    isRemainder ? llvm::expandRemainder(operation) : llvm::expandDivision(operation);
  }
  const auto isWideSwitch = [](const llvm::SwitchInst* choice) { return isWide(choice->getCondition()->getType()); };
  if (llvm::any_of(instructionsIn<llvm::SwitchInst>(function), isWideSwitch)) runLlvmPasses(function, "lower-switch");
}

}  // namespace rhizome::translator
