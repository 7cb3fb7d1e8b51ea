// Floating-point intrinsics and hints are handled here, and integer ones in integer_intrinsics.cpp.
#include "translator/legalize/intrinsics.hpp"

#include "translator/legalize/integer_intrinsics.hpp"
#include "translator/legalize/replace.hpp"
#include "translator/support/builtins.hpp"

namespace rhizome::translator {
namespace {

/// The built-in that takes the same arguments and means the same; empty if there is none.
llvm::StringRef mathsBuiltinFor(llvm::Intrinsic::ID intrinsic) {
  switch (intrinsic) {
    case llvm::Intrinsic::minnum: return "fmin";
    case llvm::Intrinsic::maxnum: return "fmax";
    case llvm::Intrinsic::powi: return "pown";
    case llvm::Intrinsic::nearbyint:
    case llvm::Intrinsic::roundeven: return "rint";
    default: break;
  }
  static const llvm::StringSet<> sameName{"acos", "asin",  "atan",  "ceil", "copysign", "cos", "cosh",  "exp",  "exp10",
                                          "exp2", "fabs",  "floor", "fma",  "ldexp",    "log", "log10", "log2", "pow",
                                          "rint", "round", "sin",   "sinh", "sqrt",     "tan", "tanh",  "trunc"};
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(intrinsic).split('.').second;
  return sameName.contains(name) ? name : "";
}

llvm::Value* callMaths(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments) {
  return callBuiltin(builder, name, arguments[0]->getType(), arguments, BuiltinIntegers::Signed);
}

/// Ignoring the sign, each class of numbers is one range of bit patterns, so each test is one range check.
llvm::Value* testFloatClass(llvm::IRBuilderBase& builder, llvm::Value* x, llvm::FPClassTest wanted) {
  const llvm::fltSemantics& format = x->getType()->getFltSemantics();
  const llvm::APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
  const unsigned width = infinity.getBitWidth();
  const llvm::APInt signBit = llvm::APInt::getSignMask(width);
  const std::pair<llvm::FPClassTest, llvm::APInt> starts[] = {
      {llvm::fcZero, llvm::APInt(width, 0)},
      {llvm::fcSubnormal, llvm::APInt(width, 1)},
      {llvm::fcNormal, llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt()},
      {llvm::fcInf, infinity},
      {llvm::fcSNan, infinity + 1},
      {llvm::fcQNan, llvm::APFloat::getQNaN(format).bitcastToAPInt()},
      {llvm::fcNone, signBit}};

  llvm::Value* bits = builder.CreateBitCast(x, builder.getIntNTy(width));
  llvm::Value* magnitude = builder.CreateAnd(bits, ~signBit);
  llvm::Value* result = builder.getFalse();
  for (const auto& [current, next] : llvm::zip(starts, llvm::drop_begin(starts))) {
    const llvm::FPClassTest signs = wanted & current.first;
    if (signs == llvm::fcNone) continue;
    const llvm::APInt start = (signs & llvm::fcNegative) == signs ? current.second | signBit : current.second;
    llvm::Value* distance = builder.CreateSub(signs == current.first ? magnitude : bits, builder.getInt(start));
    result = builder.CreateOr(result, builder.CreateICmpULT(distance, builder.getInt(next.second - current.second)));
  }
  return result;
}

/// OpenCL's own `frexp` would need a pointer.
llvm::Value* splitExponent(llvm::IRBuilderBase& builder, llvm::Value* x, llvm::Type* pair) {
  llvm::Value* exponent = callBuiltin(builder, "ilogb", builder.getInt32Ty(), {x}, BuiltinIntegers::Signed);
  exponent = builder.CreateSelect(testFloatClass(builder, x, llvm::fcNormal | llvm::fcSubnormal),
                                  builder.CreateAdd(exponent, builder.getInt32(1)), builder.getInt32(0));
  llvm::Value* fraction = callMaths(builder, "ldexp", {x, builder.CreateNeg(exponent)});
  return builder.CreateInsertValue(builder.CreateInsertValue(llvm::PoisonValue::get(pair), fraction, 0), exponent, 1);
}

/// Adds an offset to the pointer, and does not cast an integer back, so that its base object stays known.
llvm::Value* maskPointer(llvm::IRBuilderBase& builder, llvm::Value* pointer, llvm::Value* mask) {
  llvm::Value* address = builder.CreatePtrToInt(pointer, mask->getType());
  return builder.CreatePtrAdd(pointer, builder.CreateSub(builder.CreateAnd(address, mask), address));
}

bool isHint(const llvm::IntrinsicInst& call) {
  return call.isAssumeLikeIntrinsic() || call.getIntrinsicID() == llvm::Intrinsic::prefetch ||
         call.getIntrinsicID() == llvm::Intrinsic::donothing;
}

llvm::Value* expandIntrinsic(llvm::IRBuilderBase& builder, llvm::IntrinsicInst& call) {
  const llvm::SmallVector<llvm::Value*> arguments(call.args());
  // These are one instruction on a CPU too, but only for finite numbers.
  const bool isMin = call.getIntrinsicID() == llvm::Intrinsic::minnum;
  if ((isMin || call.getIntrinsicID() == llvm::Intrinsic::maxnum) && call.hasNoNaNs() && call.hasNoInfs())
    return callMaths(builder, isMin ? "min" : "max", arguments);
  if (const llvm::StringRef name = mathsBuiltinFor(call.getIntrinsicID()); !name.empty())
    return callMaths(builder, name, arguments);
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::annotation:
    case llvm::Intrinsic::arithmetic_fence:
    case llvm::Intrinsic::canonicalize:
    case llvm::Intrinsic::expect:
    case llvm::Intrinsic::expect_with_probability:
    case llvm::Intrinsic::launder_invariant_group:
    case llvm::Intrinsic::ptr_annotation:
    case llvm::Intrinsic::strip_invariant_group:
    case llvm::Intrinsic::threadlocal_address: return arguments[0];
    case llvm::Intrinsic::fmuladd:
      return builder.CreateFAdd(builder.CreateFMul(arguments[0], arguments[1]), arguments[2]);
    case llvm::Intrinsic::lround:
    case llvm::Intrinsic::llround: return builder.CreateFPToSI(callMaths(builder, "round", arguments), call.getType());
    case llvm::Intrinsic::lrint:
    case llvm::Intrinsic::llrint: return builder.CreateFPToSI(callMaths(builder, "rint", arguments), call.getType());
    case llvm::Intrinsic::frexp: return splitExponent(builder, arguments[0], call.getType());
    case llvm::Intrinsic::is_fpclass:
      return testFloatClass(
          builder, arguments[0],
          static_cast<llvm::FPClassTest>(llvm::cast<llvm::ConstantInt>(arguments[1])->getZExtValue()));
    case llvm::Intrinsic::get_rounding:
      return builder.getInt32(static_cast<int>(llvm::RoundingMode::NearestTiesToEven));
    case llvm::Intrinsic::ptrmask: return maskPointer(builder, arguments[0], arguments[1]);
    default: return isHint(call) ? llvm::PoisonValue::get(builder.getPtrTy()) : expandIntegerIntrinsic(builder, call);
  }
}

}  // namespace

void lowerIntrinsics(llvm::Function& function) { replaceEach<llvm::IntrinsicInst>(function, expandIntrinsic); }

}  // namespace rhizome::translator
