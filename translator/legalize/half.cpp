// Conversions work on the bits, so they do not depend on how a device treats subnormal numbers.
#include "translator/legalize/half.hpp"

#include "translator/legalize/type_lowering.hpp"

namespace rhizome::translator {
namespace {

// The format: a sign, 5 bits of exponent and 10 of fraction.
constexpr unsigned halfFractionBits = 10;
constexpr std::uint64_t halfBias = 15;
constexpr std::uint64_t halfSign = 0x8000;
constexpr std::uint64_t halfInfinity = 0x7c00;
constexpr std::uint64_t halfQuietNan = 0x7e00;
constexpr double smallestHalf = 0x1p-24;
constexpr double smallestNormalHalf = 0x1p-14;
constexpr double leastThatRoundsToInfinity = 65520;

/// How the bits of `float` or `double` differ from a half's.
struct WiderFormat {
  explicit WiderFormat(llvm::Type* real)
      : bits(llvm::Type::getIntNTy(real->getContext(), real->getScalarSizeInBits())),
        moreFractionBits(real->getFPMantissaWidth() - 1 - halfFractionBits),
        moreBias((llvm::APFloat::semanticsMaxExponent(real->getFltSemantics()) - halfBias) << halfFractionBits) {}

  llvm::Constant* number(std::uint64_t value) const { return llvm::ConstantInt::get(bits, value); }

  llvm::IntegerType* bits;
  unsigned moreFractionBits;
  std::uint64_t moreBias;  ///< In the position of a half's exponent.
};

/// A `float` of the same sign and class, but 2^112 times too small if it is finite.
llvm::Value* withFloatsFields(llvm::IRBuilderBase& builder, llvm::Value* half) {
  const WiderFormat wide(builder.getFloatTy());
  llvm::Value* bits = builder.CreateZExt(half, wide.bits);
  llvm::Value* magnitude = builder.CreateAnd(bits, halfSign - 1);
  llvm::Value* isFinite = builder.CreateICmpULT(magnitude, wide.number(halfInfinity));
  magnitude = builder.CreateSelect(isFinite, magnitude, builder.CreateAdd(magnitude, wide.number(2 * wide.moreBias)));
  return builder.CreateOr(builder.CreateShl(builder.CreateAnd(bits, halfSign), 16),
                          builder.CreateShl(magnitude, wide.moreFractionBits));
}

llvm::Value* floatFromHalf(llvm::IRBuilderBase& builder, llvm::Value* half) {
  llvm::Type* real = builder.getFloatTy();
  const WiderFormat wide(real);
  llvm::Value* fields = withFloatsFields(builder, half);
  llvm::Value* exponent = builder.CreateAnd(half, halfInfinity);
  llvm::Value* normal = builder.CreateAdd(fields, wide.number(wide.moreBias << wide.moreFractionBits));
  llvm::Value* bits =
      builder.CreateSelect(builder.CreateICmpEQ(exponent, builder.getInt16(halfInfinity)), fields, normal);
  llvm::Value* result = builder.CreateBitCast(bits, real);
  llvm::Value* steps = builder.CreateUIToFP(builder.CreateAnd(half, halfSign - 1), real);
  llvm::Value* subnormal =
      builder.CreateCopySign(builder.CreateFMul(steps, llvm::ConstantFP::get(real, smallestHalf)), result);
  return builder.CreateSelect(builder.CreateIsNull(exponent), subnormal, result);
}

/// Rounds a `float` or a `double` to the nearest, and ties to even.
llvm::Value* halfFromReal(llvm::IRBuilderBase& builder, llvm::Value* value) {
  const auto real = [&](double number) { return llvm::ConstantFP::get(value->getType(), number); };
  const WiderFormat wide(value->getType());
  llvm::Value* magnitude = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
  llvm::Value* bits = builder.CreateBitCast(magnitude, wide.bits);
  llvm::Value* kept = builder.CreateLShr(bits, wide.moreFractionBits);

  llvm::Value* underOneHalf = wide.number(llvm::maskTrailingOnes<std::uint64_t>(wide.moreFractionBits - 1));
  llvm::Value* rounded = builder.CreateAdd(bits, builder.CreateAdd(underOneHalf, builder.CreateAnd(kept, 1)));
  llvm::Value* result =
      builder.CreateSub(builder.CreateLShr(rounded, wide.moreFractionBits), wide.number(wide.moreBias));

  llvm::Value* steps =
      builder.CreateUnaryIntrinsic(llvm::Intrinsic::rint, builder.CreateFMul(magnitude, real(1 / smallestHalf)));
  result = builder.CreateSelect(builder.CreateFCmpOLT(magnitude, real(smallestNormalHalf)),
                                builder.CreateFPToUI(steps, wide.bits), result);
  result = builder.CreateSelect(builder.CreateFCmpOGE(magnitude, real(leastThatRoundsToInfinity)),
                                wide.number(halfInfinity), result);
  llvm::Value* nan = builder.CreateOr(builder.CreateAnd(kept, halfSign - 1), halfQuietNan);
  result = builder.CreateSelect(builder.CreateFCmpUNO(value, value), nan, result);

  llvm::Value* isNegative = builder.CreateIsNeg(builder.CreateBitCast(value, wide.bits));
  return builder.CreateOr(builder.CreateTrunc(result, builder.getInt16Ty()),
                          builder.CreateSelect(isNegative, builder.getInt16(halfSign), builder.getInt16(0)));
}

class HalfToBits : public TypeLowering {
  llvm::Type* lowerLeafType(llvm::Type* type) const override {
    return type->isHalfTy() ? llvm::Type::getInt16Ty(type->getContext()) : type;
  }

  llvm::Constant* lowerLeafConstant(llvm::Constant& constant) const override {
    return llvm::ConstantExpr::getBitCast(&constant, lowerLeafType(constant.getType()));
  }

  llvm::Value* lowerOperation(llvm::IRBuilderBase& builder, llvm::Instruction& operation) override {
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&operation)) return lowerIntrinsic(builder, *call);
    if (operation.mayReadOrWriteMemory()) return nullptr;
    llvm::Value* first = lowered(operation.getOperand(0));
    switch (operation.getOpcode()) {
      case llvm::Instruction::BitCast: return first;
      case llvm::Instruction::FNeg: return builder.CreateXor(first, halfSign);
      case llvm::Instruction::FPExt: return builder.CreateFPCast(floatFromHalf(builder, first), operation.getType());
      case llvm::Instruction::FPTrunc: return first->getType()->isFP128Ty() ? nullptr : halfFromReal(builder, first);
      default: break;
    }
    llvm::Instruction* copy = operation.clone();
    for (llvm::Use& operand : copy->operands()) operand.set(widened(builder, operand, builder.getFloatTy()));
    if (!operation.getType()->isHalfTy()) return builder.Insert(copy);
    copy->mutateType(builder.getFloatTy());
    return halfFromReal(builder, builder.Insert(copy));
  }

  llvm::Value* lowerIntrinsic(llvm::IRBuilderBase& builder, llvm::IntrinsicInst& call) {
    const llvm::Intrinsic::ID id = call.getIntrinsicID();
    if (id == llvm::Intrinsic::is_fpclass) {
      llvm::Value* fields = withFloatsFields(builder, lowered(call.getArgOperand(0)));
      return builder.CreateIntrinsic(call.getType(), id,
                                     {builder.CreateBitCast(fields, builder.getFloatTy()), call.getArgOperand(1)});
    }
    if (call.getType()->isAggregateType()) return nullptr;
    // In `float`, the sum would be rounded twice.
    llvm::Type* real = id == llvm::Intrinsic::fma ? builder.getDoubleTy() : builder.getFloatTy();
    llvm::SmallVector<llvm::Value*> arguments;
    for (llvm::Value* argument : call.args()) arguments.push_back(widened(builder, argument, real));
    if (!call.getType()->isHalfTy()) return builder.CreateIntrinsic(call.getType(), id, arguments);
    return halfFromReal(builder, builder.CreateIntrinsic(real, id, arguments));
  }

  llvm::Value* widened(llvm::IRBuilderBase& builder, llvm::Value* operand, llvm::Type* real) const {
    if (!operand->getType()->isHalfTy()) return operand;
    return builder.CreateFPCast(floatFromHalf(builder, lowered(operand)), real);
  }
};

}  // namespace

void lowerHalf(llvm::Module& module) { HalfToBits().run(module); }

}  // namespace rhizome::translator
