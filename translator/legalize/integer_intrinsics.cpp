// Uses OpenCL's built-ins at 32 and 64 bits, and plain instructions at other widths.
#include "translator/legalize/integer_intrinsics.hpp"

#include "translator/support/builtins.hpp"

namespace rhizome::translator {
namespace {

unsigned widthOf(const llvm::Value* value) { return value->getType()->getIntegerBitWidth(); }

/// The widths at which the built-ins are used.
bool isNative(const llvm::Value* value) { return widthOf(value) == 32 || widthOf(value) == 64; }

class IntegerExpander {
 public:
  explicit IntegerExpander(llvm::IRBuilderBase& builder) : builder_(builder) {}

  llvm::Value* expand(llvm::IntrinsicInst& call) {
    if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) return withOverflow(*checked);
    if (const auto* saturating = llvm::dyn_cast<llvm::SaturatingInst>(&call)) return saturate(*saturating);
    if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call)) return pickExtreme(*extreme);
    if (const auto* comparison = llvm::dyn_cast<llvm::CmpIntrinsic>(&call)) return order(*comparison);
    llvm::Value* x = call.getOperand(0);
    switch (call.getIntrinsicID()) {
      case llvm::Intrinsic::abs: return builder_.CreateSelect(builder_.CreateIsNeg(x), builder_.CreateNeg(x), x);
      case llvm::Intrinsic::ctpop: return countOnes(x);
      case llvm::Intrinsic::ctlz: return countLeadingZeros(x);
      case llvm::Intrinsic::cttz:
        return countOnes(builder_.CreateAnd(builder_.CreateNot(x), builder_.CreateSub(x, like(x, 1))));
      case llvm::Intrinsic::bswap: return reverse(x, 8);
      case llvm::Intrinsic::bitreverse: return reverse(x, 1);
      case llvm::Intrinsic::fshl: return funnel(x, call.getOperand(1), call.getOperand(2), true);
      case llvm::Intrinsic::fshr: return funnel(x, call.getOperand(1), call.getOperand(2), false);
      default: return nullptr;
    }
  }

 private:
  static llvm::Value* like(const llvm::Value* model, std::uint64_t value) {
    return llvm::ConstantInt::get(model->getType(), value);
  }

  llvm::Value* builtin(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments, bool isSigned = false) {
    return callBuiltin(builder_, name, arguments[0]->getType(), arguments,
                       isSigned ? BuiltinIntegers::Signed : BuiltinIntegers::Unsigned);
  }

  llvm::Value* resized(llvm::Value* x, unsigned width) {
    return builder_.CreateZExtOrTrunc(x, builder_.getIntNTy(width));
  }
  llvm::Value* nativeOf(llvm::Value* x) { return resized(x, widthOf(x) <= 32 ? 32 : 64); }
  llvm::Value* aboveFirstWord(llvm::Value* x) { return resized(builder_.CreateLShr(x, 64), widthOf(x) - 64); }

  llvm::Value* countOnes(llvm::Value* x) {
    llvm::Value* low = resized(builtin("popcount", {nativeOf(x)}), widthOf(x));
    return widthOf(x) <= 64 ? low : builder_.CreateAdd(low, resized(countOnes(aboveFirstWord(x)), widthOf(x)));
  }

  llvm::Value* countLeadingZeros(llvm::Value* x) {
    llvm::Value* word = nativeOf(x);
    llvm::Value* low =
        builder_.CreateAdd(builtin("clz", {word}), like(word, std::uint64_t{widthOf(x)} - widthOf(word)));
    low = resized(low, widthOf(x));
    if (widthOf(x) <= 64) return low;
    llvm::Value* high = aboveFirstWord(x);
    return builder_.CreateSelect(builder_.CreateIsNull(high), low, resized(countLeadingZeros(high), widthOf(x)));
  }

  /// Reverses the order of groups of `group` bits, by swapping halves, then quarters, and so on.
  llvm::Value* reverse(llvm::Value* x, unsigned group) {
    const unsigned width = llvm::bit_ceil(widthOf(x));
    llvm::Value* bits = resized(x, width);
    for (unsigned half = width / 2; half >= group; half /= 2) {
      const llvm::APInt lower = llvm::APInt::getSplat(width, llvm::APInt::getLowBitsSet(2 * half, half));
      llvm::Value* raised = builder_.CreateShl(builder_.CreateAnd(bits, lower), half);
      bits = builder_.CreateOr(raised, builder_.CreateAnd(builder_.CreateLShr(bits, half), lower));
    }
    return resized(builder_.CreateLShr(bits, width - widthOf(x)), widthOf(x));
  }

  llvm::Value* funnel(llvm::Value* high, llvm::Value* low, llvm::Value* count, bool leftwards) {
    const unsigned width = widthOf(high);
    if (high == low && isNative(high)) return builtin("rotate", {high, leftwards ? count : builder_.CreateNeg(count)});
    count = llvm::isPowerOf2_32(width) ? builder_.CreateAnd(count, width - 1)
                                       : builder_.CreateURem(count, like(count, width));
    // The other side moves in two steps, since a shift by the whole width is undefined.
    llvm::Value* rest = builder_.CreateSub(like(count, width - 1), count);
    high = leftwards ? builder_.CreateShl(high, count) : builder_.CreateShl(builder_.CreateShl(high, 1), rest);
    low = leftwards ? builder_.CreateLShr(builder_.CreateLShr(low, 1), rest) : builder_.CreateLShr(low, count);
    return builder_.CreateOr(high, low);
  }

  llvm::Value* pickExtreme(const llvm::MinMaxIntrinsic& call) {
    llvm::Value* left = call.getLHS();
    llvm::Value* right = call.getRHS();
    if (isNative(left))
      return builtin(llvm::ICmpInst::isLT(call.getPredicate()) ? "min" : "max", {left, right}, call.isSigned());
    return builder_.CreateSelect(builder_.CreateICmp(call.getPredicate(), left, right), left, right);
  }

  llvm::Value* order(const llvm::CmpIntrinsic& call) {
    llvm::Value* above = builder_.CreateICmp(call.getGTPredicate(), call.getLHS(), call.getRHS());
    llvm::Value* below = builder_.CreateICmp(call.getLTPredicate(), call.getLHS(), call.getRHS());
    above = builder_.CreateZExt(above, call.getType());
    return builder_.CreateSub(above, builder_.CreateZExt(below, call.getType()));
  }

  llvm::Value* productOverflows(llvm::Value* left, llvm::Value* right, llvm::Value* product, bool isSigned) {
    if (isNative(left)) {
      llvm::Value* high = builtin("mul_hi", {left, right}, isSigned);
      return builder_.CreateICmpNE(high, isSigned ? builder_.CreateAShr(product, widthOf(left) - 1) : like(left, 0));
    }
    llvm::Type* wide = builder_.getIntNTy(2 * widthOf(left));
    for (llvm::Value** value : {&left, &right, &product}) *value = builder_.CreateIntCast(*value, wide, isSigned);
    return builder_.CreateICmpNE(builder_.CreateMul(left, right), product);
  }

  llvm::Value* overflows(const llvm::BinaryOpIntrinsic& call, llvm::Value* result) {
    llvm::Value* left = call.getLHS();
    llvm::Value* right = call.getRHS();
    if (call.getBinaryOp() == llvm::Instruction::Mul) return productOverflows(left, right, result, call.isSigned());
    // Without overflow, a sum is below its first operand, or a difference above it, exactly if the second is negative.
    const bool adds = call.getBinaryOp() == llvm::Instruction::Add;
    if (!call.isSigned()) return adds ? builder_.CreateICmpULT(result, left) : builder_.CreateICmpULT(left, right);
    llvm::Value* wentBack = adds ? builder_.CreateICmpSLT(result, left) : builder_.CreateICmpSGT(result, left);
    return builder_.CreateXor(wentBack, builder_.CreateIsNeg(right));
  }

  llvm::Value* withOverflow(const llvm::WithOverflowInst& call) {
    llvm::Value* result = builder_.CreateBinOp(call.getBinaryOp(), call.getLHS(), call.getRHS());
    llvm::Value* flag = overflows(call, result);
    return builder_.CreateInsertValue(builder_.CreateInsertValue(llvm::PoisonValue::get(call.getType()), result, 0),
                                      flag, 1);
  }

  llvm::Value* saturate(const llvm::SaturatingInst& call) {
    llvm::Value* result = builder_.CreateBinOp(call.getBinaryOp(), call.getLHS(), call.getRHS());
    const unsigned width = widthOf(result);
    llvm::Value* limit = builder_.getInt(call.getBinaryOp() == llvm::Instruction::Add ? llvm::APInt::getMaxValue(width)
                                                                                      : llvm::APInt::getZero(width));
    if (call.isSigned())
      limit = builder_.CreateXor(builder_.CreateAShr(call.getLHS(), width - 1), llvm::APInt::getSignedMaxValue(width));
    return builder_.CreateSelect(overflows(call, result), limit, result);
  }

  llvm::IRBuilderBase& builder_;
};

}  // namespace

llvm::Value* expandIntegerIntrinsic(llvm::IRBuilderBase& builder, llvm::IntrinsicInst& call) {
  return IntegerExpander(builder).expand(call);
}

}  // namespace rhizome::translator
