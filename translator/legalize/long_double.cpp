// Converts between the x87 format and `double` where values are loaded and stored.
#include "translator/legalize/long_double.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/ConstantFold.h>

#include <array>
#include <cmath>
#include <cstring>

#include "translator/legalize/replace.hpp"
#include "translator/legalize/type_lowering.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

// The x87 format: a sign, 15 bits of exponent, and 64 bits of significand whose leading 1 is stored.
constexpr unsigned extendedBits = 80;
constexpr int extendedBias = 16383;
constexpr int extendedSpecialExponent = 0x7fff;
constexpr int extendedPoint = 63;

std::optional<long double> evaluateExtended(llvm::Intrinsic::ID function, long double x) {
  switch (function) {
    case llvm::Intrinsic::log: return std::log(x);
    case llvm::Intrinsic::log2: return std::log2(x);
    case llvm::Intrinsic::log10: return std::log10(x);
    case llvm::Intrinsic::exp: return std::exp(x);
    case llvm::Intrinsic::exp2: return std::exp2(x);
    case llvm::Intrinsic::sqrt: return std::sqrt(x);
    case llvm::Intrinsic::sin: return std::sin(x);
    case llvm::Intrinsic::cos: return std::cos(x);
    default: return std::nullopt;
  }
}

/// The translator runs on the host, so its own `long double` and maths library are the program's.
llvm::Constant* foldExtendedCall(const llvm::IntrinsicInst& call) {
  const auto* argument = call.arg_size() == 1 ? llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(0)) : nullptr;
  if (!argument || !call.getType()->isX86_FP80Ty()) return nullptr;
  long double x = 0;
  std::memcpy(&x, argument->getValue().bitcastToAPInt().getRawData(), extendedBits / 8);
  const std::optional<long double> result = evaluateExtended(call.getIntrinsicID(), x);
  if (!result) return nullptr;
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), &*result, extendedBits / 8);
  return llvm::ConstantFP::get(call.getContext(),
                               llvm::APFloat(llvm::APFloat::x87DoubleExtended(), llvm::APInt(extendedBits, words)));
}

llvm::Value* doubleFromExtendedBits(llvm::IRBuilderBase& builder, llvm::Value* bits) {
  llvm::Type* real = builder.getDoubleTy();
  llvm::Value* significand = builder.CreateTrunc(bits, builder.getInt64Ty());
  llvm::Value* top = builder.CreateTrunc(builder.CreateLShr(bits, 64), builder.getInt32Ty());
  llvm::Value* exponent = builder.CreateAnd(top, extendedSpecialExponent);
  llvm::Value* finite =
      builder.CreateLdexp(builder.CreateUIToFP(significand, real),
                          builder.CreateSub(exponent, builder.getInt32(extendedBias + extendedPoint)));
  llvm::Value* special = builder.CreateSelect(builder.CreateIsNull(builder.CreateShl(significand, 1)),
                                              llvm::ConstantFP::getInfinity(real), llvm::ConstantFP::getQNaN(real));
  llvm::Value* isSpecial = builder.CreateICmpEQ(exponent, builder.getInt32(extendedSpecialExponent));
  llvm::Value* magnitude = builder.CreateSelect(isSpecial, special, finite);
  return builder.CreateSelect(builder.CreateICmpEQ(top, exponent), magnitude, builder.CreateFNeg(magnitude));
}

llvm::Value* extendedBitsFromDouble(llvm::IRBuilderBase& builder, llvm::Value* value) {
  llvm::Type* word = builder.getInt64Ty();
  llvm::Value* magnitude = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
  llvm::Value* parts =
      builder.CreateIntrinsic(llvm::Intrinsic::frexp, {value->getType(), builder.getInt32Ty()}, {magnitude});
  llvm::Value* significand =
      builder.CreateFPToUI(builder.CreateLdexp(builder.CreateExtractValue(parts, 0), builder.getInt32(64)), word);
  llvm::Value* exponent = builder.CreateAdd(builder.CreateExtractValue(parts, 1), builder.getInt32(extendedBias - 1));
  exponent = builder.CreateSelect(builder.CreateIsNull(significand), builder.getInt32(0), exponent);

  llvm::Value* bits = builder.CreateBitCast(value, word);
  llvm::Value* isFinite = builder.CreateFCmpOLT(magnitude, llvm::ConstantFP::getInfinity(value->getType()));
  significand = builder.CreateSelect(isFinite, significand, builder.CreateShl(bits, extendedPoint - 52));
  exponent = builder.CreateSelect(isFinite, exponent, builder.getInt32(extendedSpecialExponent));

  llvm::Type* whole = builder.getIntNTy(extendedBits);
  llvm::Value* sign = builder.CreateShl(builder.CreateZExt(builder.CreateIsNeg(bits), whole), extendedBits - 1);
  llvm::Value* top = builder.CreateOr(sign, builder.CreateShl(builder.CreateZExt(exponent, whole), 64));
  return builder.CreateOr(top, builder.CreateZExt(significand, whole));
}

class LongDoubleToDouble : public TypeLowering {
  llvm::Type* lowerLeafType(llvm::Type* type) const override {
    return type->isX86_FP80Ty() ? llvm::Type::getDoubleTy(type->getContext()) : type;
  }

  llvm::Constant* lowerLeafConstant(llvm::Constant& constant) const override {
    return llvm::ConstantFoldCastInstruction(llvm::Instruction::FPTrunc, &constant, lowerLeafType(constant.getType()));
  }

  llvm::Value* lowerOperation(llvm::IRBuilderBase& builder, llvm::Instruction& operation) override {
    if (operation.mayReadOrWriteMemory() && !llvm::isa<llvm::IntrinsicInst>(operation)) return nullptr;
    llvm::Type* type = lowerType(operation.getType());
    llvm::Value* first = lowered(operation.getOperand(0));
    if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(operation)) return builder.CreateFPCast(first, type);
    if (llvm::isa<llvm::BitCastInst>(operation))
      return type->isDoubleTy() ? doubleFromExtendedBits(builder, first) : extendedBitsFromDouble(builder, first);
    if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&operation)) {
      llvm::SmallVector<llvm::Value*> arguments;
      for (llvm::Value* argument : call->args()) arguments.push_back(lowered(argument));
      return builder.CreateIntrinsic(type, call->getIntrinsicID(), arguments);
    }
    llvm::Instruction* copy = builder.Insert(operation.clone());
    copy->mutateType(type);
    for (llvm::Use& operand : copy->operands()) operand.set(lowered(operand));
    return copy;
  }
};

void warnOfNarrowing(llvm::Module& module) {
  const llvm::StringSet<> userFiles = userFilesOf(module);
  for (llvm::Function& function : module) {
    for (llvm::BinaryOperator* operation : instructionsIn<llvm::BinaryOperator>(function)) {
      const llvm::DILocation* location = operation->getDebugLoc();
      if (operation->getType()->isX86_FP80Ty() && location && userFiles.contains(location->getFilename()))
        return warnAt(*operation, "a device computes 'long double' as 'double', so results may differ from the host's");
    }
  }
}

}  // namespace

bool foldLongDoubleMaths(llvm::Module& module) {
  llvm::SmallVector<llvm::WeakVH> calls;
  for (llvm::Function& function : module) llvm::append_range(calls, instructionsIn<llvm::IntrinsicInst>(function));
  bool changed = false;
  for (llvm::Value* handle : calls) {
    auto* call = llvm::cast_or_null<llvm::IntrinsicInst>(handle);
    llvm::Constant* result = call ? foldExtendedCall(*call) : nullptr;
    if (!result) continue;
    llvm::replaceAndRecursivelySimplify(call, result);
    changed = true;
  }
  return changed;
}

void narrowLongDouble(llvm::Module& module) {
  warnOfNarrowing(module);
  LongDoubleToDouble().run(module);
}

}  // namespace rhizome::translator
