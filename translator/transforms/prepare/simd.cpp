// Clang already writes most SIMD intrinsics as plain vector IR. This handles those that stay x86 intrinsics.
#include "translator/transforms/prepare/simd.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

#include "translator/legalize/replace.hpp"

namespace rhizome::translator {
namespace {

/// Most wide instructions work on each 128 bits by themselves.
constexpr unsigned simdBlockBits = 128;

class SimdCall {
 public:
  SimdCall(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> operands, llvm::Type* result)
      : builder_(builder), operands_(operands), result_(result) {}

  /// `name` is without its family and dots, as "maxps". Null if it is not known.
  llvm::Value* lower(llvm::StringRef name) {
    using enum llvm::Instruction::BinaryOps;
    static const llvm::Regex parts("^(min|max|rcp|rsqrt|round|hadd|hsub|addsub|blendv|movmsk|dp)([ps])[sd]$");
    if (llvm::SmallVector<llvm::StringRef> found; parts.match(name, &found))
      return lowerReal(found[1], found[2] == "s");
    if (name == "phaddd" || name == "phaddw") return acrossPairs(Add);
    if (name == "pblendvb") return lowerReal("blendv", false);
    if (name == "pmovmskb") return signMask();
    if (name == "cvttps2dq" || name == "cvttpd2dq") return toIntegers(llvm::Intrinsic::trunc);
    if (name == "cvtps2dq" || name == "cvtpd2dq") return toIntegers(llvm::Intrinsic::roundeven);
    if (name == "cvtpd2ps")
      return byLane(
          [&](unsigned lane) { return lane < lanesOf(0) ? builder_.CreateFPTrunc(at(0, lane), laneType()) : zero(); });
    if (name == "psignd")
      return byLane([&](unsigned lane) {
        return builder_.CreateSelect(builder_.CreateIsNeg(at(1, lane)), builder_.CreateNeg(at(0, lane)),
                                     builder_.CreateSelect(builder_.CreateIsNull(at(1, lane)), zero(), at(0, lane)));
      });
    if (name.starts_with("psll")) return shift(Shl);
    if (name.starts_with("psrl")) return shift(LShr);
    return name.starts_with("psra") ? shift(AShr) : nullptr;
  }

 private:
  llvm::Value* lowerReal(llvm::StringRef operation, bool isScalar) {
    if (operation == "movmsk") return signMask();
    if (operation == "dp") return dotProduct();
    if (operation == "hadd") return acrossPairs(llvm::Instruction::FAdd);
    if (operation == "hsub") return acrossPairs(llvm::Instruction::FSub);
    return byLane([&](unsigned lane) -> llvm::Value* {
      llvm::Value* first = at(0, lane);
      if (isScalar && lane != 0) return first;
      if (operation == "round") return rounded(at(isScalar ? 1 : 0, lane));
      // The processor's own estimates differ between makers, so these are exact.
      if (operation == "rcp") return builder_.CreateFDiv(one(), first);
      if (operation == "rsqrt")
        return builder_.CreateFDiv(one(), builder_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, first));
      llvm::Value* second = at(1, lane);
      if (operation == "min") return builder_.CreateSelect(builder_.CreateFCmpOLT(first, second), first, second);
      if (operation == "max") return builder_.CreateSelect(builder_.CreateFCmpOGT(first, second), first, second);
      if (operation == "blendv") return builder_.CreateSelect(signOf(at(2, lane)), second, first);
      return lane % 2 == 0 ? builder_.CreateFSub(first, second) : builder_.CreateFAdd(first, second);
    });
  }

  llvm::Value* rounded(llvm::Value* value) {
    constexpr std::array modes{llvm::Intrinsic::roundeven, llvm::Intrinsic::floor, llvm::Intrinsic::ceil,
                               llvm::Intrinsic::trunc};
    constexpr unsigned currentMode = 4;
    return builder_.CreateUnaryIntrinsic(modes[immediate() & currentMode ? 0 : immediate() % modes.size()], value);
  }

  /// As on x86, a value that does not fit becomes INT32_MIN.
  llvm::Value* toIntegers(llvm::Intrinsic::ID rounding) {
    return byLane([&](unsigned lane) -> llvm::Value* {
      if (lane >= lanesOf(0)) return zero();
      llvm::Value* whole = builder_.CreateUnaryIntrinsic(rounding, at(0, lane));
      llvm::Value* fits = builder_.CreateFCmpOLT(builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, whole),
                                                 llvm::ConstantFP::get(whole->getType(), 0x1p31));
      return builder_.CreateSelect(fits, builder_.CreateFPToSI(whole, laneType()), builder_.getInt32(INT32_MIN));
    });
  }

  /// The count is a number, or the low 64 bits of a vector. A large one shifts everything out.
  llvm::Value* shift(llvm::Instruction::BinaryOps operation) {
    llvm::Value* count = operands_[1];
    if (count->getType()->isVectorTy()) {
      count = builder_.CreateBitCast(count, llvm::FixedVectorType::get(builder_.getInt64Ty(), 2));
      count = builder_.CreateExtractElement(count, std::uint64_t{0});
    }
    llvm::Value* most = llvm::ConstantInt::get(count->getType(), laneType()->getIntegerBitWidth() - 1);
    llvm::Value* isLarge = builder_.CreateICmpUGT(count, most);
    count = builder_.CreateZExtOrTrunc(builder_.CreateSelect(isLarge, most, count), laneType());
    return byLane([&](unsigned lane) {
      llvm::Value* shifted = builder_.CreateBinOp(operation, at(0, lane), count);
      return operation == llvm::Instruction::AShr ? shifted : builder_.CreateSelect(isLarge, zero(), shifted);
    });
  }

  llvm::Value* acrossPairs(llvm::Instruction::BinaryOps operation) {
    const unsigned block = lanesPerBlock();
    return byLane([&](unsigned lane) {
      const unsigned operand = lane % block / (block / 2);
      const unsigned first = lane / block * block + 2 * lane % block;
      return builder_.CreateBinOp(operation, at(operand, first), at(operand, first + 1));
    });
  }

  /// The immediate's high bits choose the products, and its low bits the lanes that get their sum.
  llvm::Value* dotProduct() {
    const unsigned block = lanesPerBlock();
    return byLane([&](unsigned lane) -> llvm::Value* {
      const auto product = [&](unsigned term) {
        const unsigned source = lane / block * block + term;
        return immediate() >> (4 + term) & 1 ? builder_.CreateFMul(at(0, source), at(1, source)) : zero();
      };
      if ((immediate() >> lane % block & 1) == 0) return zero();
      llvm::Value* low = builder_.CreateFAdd(product(0), product(1));
      return block == 2 ? low : builder_.CreateFAdd(low, builder_.CreateFAdd(product(2), product(3)));
    });
  }

  llvm::Value* signMask() {
    llvm::Value* mask = zero();
    for (unsigned lane = 0; lane < lanesOf(0); ++lane)
      mask = builder_.CreateOr(mask, builder_.CreateShl(builder_.CreateZExt(signOf(at(0, lane)), result_), lane));
    return mask;
  }

  llvm::Value* byLane(llvm::function_ref<llvm::Value*(unsigned)> compute) {
    llvm::Value* all = llvm::PoisonValue::get(result_);
    for (unsigned lane = 0; lane < llvm::cast<llvm::FixedVectorType>(result_)->getNumElements(); ++lane)
      all = builder_.CreateInsertElement(all, compute(lane), lane);
    return all;
  }

  llvm::Value* signOf(llvm::Value* lane) {
    return builder_.CreateIsNeg(
        builder_.CreateBitCast(lane, builder_.getIntNTy(lane->getType()->getScalarSizeInBits())));
  }
  llvm::Value* at(unsigned operand, unsigned lane) { return builder_.CreateExtractElement(operands_[operand], lane); }
  [[nodiscard]] unsigned lanesOf(unsigned operand) const {
    return llvm::cast<llvm::FixedVectorType>(operands_[operand]->getType())->getNumElements();
  }
  [[nodiscard]] unsigned lanesPerBlock() const { return simdBlockBits / result_->getScalarSizeInBits(); }
  [[nodiscard]] std::uint64_t immediate() const {
    return llvm::cast<llvm::ConstantInt>(operands_.back())->getZExtValue();
  }
  [[nodiscard]] llvm::Type* laneType() const { return result_->getScalarType(); }
  [[nodiscard]] llvm::Value* zero() const { return llvm::Constant::getNullValue(laneType()); }
  [[nodiscard]] llvm::Value* one() const { return llvm::ConstantFP::get(laneType(), 1); }

  llvm::IRBuilderBase& builder_;
  llvm::ArrayRef<llvm::Value*> operands_;
  llvm::Type* result_;
};

/// "llvm.x86.avx.max.ps.256" gives "maxps". Shifts with a count for each lane give nothing.
std::string instructionOf(llvm::StringRef intrinsic) {
  static const llvm::Regex parts(R"(^llvm\.x86\.(s?sse[0-9]*|avx[0-9]*)\.([a-z0-9.]*[a-z])(\.(128|256|512))?$)");
  llvm::SmallVector<llvm::StringRef> found;
  if (!parts.match(intrinsic, &found) || (found[2].starts_with("ps") && found[2].contains("v."))) return "";
  return llvm::join(llvm::split(found[2], '.'), "");
}

/// Eigen writes `minps` and `maxps` by hand, to fix the order of their operands, and keeps compilers from reordering
/// sums with assembly that is empty.
llvm::Value* lowerAssembly(llvm::IRBuilderBase& builder, llvm::CallInst& call) {
  const auto& assembly = llvm::cast<llvm::InlineAsm>(*call.getCalledOperand());
  const llvm::StringRef text = llvm::StringRef(assembly.getAsmString()).trim();
  if (text.empty() || (text.starts_with("#") && !text.contains('\n'))) {
    // A compiler barrier stays, and is refused: code that needs one relies on a memory order that devices lack.
    if (llvm::StringRef(assembly.getConstraintString()).contains("{memory}")) return nullptr;
    if (call.getType()->isVoidTy()) return llvm::PoisonValue::get(builder.getInt1Ty());
    const bool passesOn = call.arg_size() == 1 && call.getArgOperand(0)->getType() == call.getType();
    return passesOn ? call.getArgOperand(0) : nullptr;
  }
  static const llvm::Regex extreme(R"(^((min|max)p[sd]) \$1, \$0$|^v((min|max)p[sd]) \$1, \$2, \$0$)");
  llvm::SmallVector<llvm::StringRef> found;
  if (!extreme.match(text, &found) || call.arg_size() != 2) return nullptr;
  const std::array operands{call.getArgOperand(1), call.getArgOperand(0)};
  return SimdCall(builder, operands, call.getType()).lower(found[1].empty() ? found[3] : found[1]);
}

}  // namespace

void lowerSimd(llvm::Function& function) {
  replaceEach<llvm::CallInst>(function, [](llvm::IRBuilderBase& builder, llvm::CallInst& call) -> llvm::Value* {
    if (call.isInlineAsm()) return lowerAssembly(builder, call);
    if (!calleeName(call).starts_with("llvm.x86.")) return nullptr;
    const llvm::SmallVector<llvm::Value*> operands(call.args());
    return SimdCall(builder, operands, call.getType()).lower(instructionOf(calleeName(call)));
  });
}

}  // namespace rhizome::translator
