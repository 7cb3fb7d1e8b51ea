// An odd integer becomes one word or an array of words, least significant first, with zeros above its last bit.
#include "translator/legalize/odd_integers.hpp"

#include "translator/legalize/replace.hpp"
#include "translator/legalize/type_lowering.hpp"
#include "translator/support/builtins.hpp"

namespace rhizome::translator {
namespace {

constexpr unsigned wordBits = 64;

using WordList = llvm::SmallVector<llvm::Value*, 2>;

unsigned wordCount(const llvm::Type* type) { return llvm::divideCeil(type->getIntegerBitWidth(), wordBits); }

/// How many bits of the last word lie above the integer.
unsigned spareBits(const llvm::Type* type) { return wordCount(type) * wordBits - type->getIntegerBitWidth(); }

bool isZero(const llvm::Value* word) { return llvm::PatternMatch::match(word, llvm::PatternMatch::m_Zero()); }

/// Schoolbook arithmetic on numbers of equally many words.
class WordArithmetic {
 public:
  explicit WordArithmetic(llvm::IRBuilderBase& builder) : builder_(builder), zero_(builder.getInt64(0)) {}

  WordList add(WordList sum, const WordList& other) {
    for (std::size_t place = 0; place < sum.size(); ++place) addAt(sum, place, other[place]);
    return sum;
  }

  WordList subtract(const WordList& left, const WordList& right) {
    WordList difference;
    for (std::size_t place = 0; place < left.size(); ++place) {
      llvm::Value* borrow = place == 0
                                ? builder_.getFalse()
                                : compare(llvm::CmpInst::ICMP_ULT, llvm::ArrayRef(left).take_front(place), right);
      difference.push_back(builder_.CreateSub(builder_.CreateSub(left[place], right[place]), widen(borrow)));
    }
    return difference;
  }

  WordList multiply(const WordList& left, const WordList& right) {
    WordList product(left.size(), zero_);
    for (std::size_t i = 0; i < left.size(); ++i) {
      for (std::size_t j = 0; i + j < left.size(); ++j) {
        if (isZero(left[i]) || isZero(right[j])) continue;
        addAt(product, i + j, builder_.CreateMul(left[i], right[j]));
        if (i + j + 1 < left.size())
          addAt(product, i + j + 1, callBuiltin(builder_, "mul_hi", zero_->getType(), {left[i], right[j]}));
      }
    }
    return product;
  }

  /// By whole words first, and then by the bits that remain.
  WordList shift(llvm::Instruction::BinaryOps opcode, WordList words, llvm::Value* count) {
    const bool leftwards = opcode == llvm::Instruction::Shl;
    llvm::Value* fill = opcode == llvm::Instruction::AShr ? builder_.CreateAShr(words.back(), wordBits - 1) : zero_;
    // Reversing the words lets one loop serve both directions.
    if (leftwards) std::ranges::reverse(words);
    for (std::size_t step = 1; step < words.size(); step *= 2) {
      llvm::Value* moves = builder_.CreateIsNotNull(builder_.CreateAnd(count, step * wordBits));
      for (std::size_t place = 0; place < words.size(); ++place)
        words[place] =
            builder_.CreateSelect(moves, place + step < words.size() ? words[place + step] : fill, words[place]);
    }
    llvm::Value* bits = builder_.CreateAnd(count, wordBits - 1);
    const auto along = leftwards ? llvm::Instruction::Shl : llvm::Instruction::LShr;
    const auto against = leftwards ? llvm::Instruction::LShr : llvm::Instruction::Shl;
    for (std::size_t place = 0; place < words.size(); ++place) {
      // In two steps, since a shift by a whole word is undefined.
      llvm::Value* entering =
          builder_.CreateBinOp(against, place + 1 < words.size() ? words[place + 1] : fill, builder_.getInt64(1));
      entering = isZero(bits) ? zero_ : builder_.CreateBinOp(against, entering, builder_.CreateXor(bits, wordBits - 1));
      words[place] = builder_.CreateOr(builder_.CreateBinOp(along, words[place], bits), entering);
    }
    if (leftwards) std::ranges::reverse(words);
    return words;
  }

  /// The highest word that differs decides.
  llvm::Value* compare(llvm::CmpInst::Predicate predicate, llvm::ArrayRef<llvm::Value*> left,
                       llvm::ArrayRef<llvm::Value*> right) {
    const std::size_t top = left.size() - 1;
    llvm::Value* byTop = builder_.CreateICmp(predicate, left[top], right[top]);
    if (top == 0) return byTop;
    llvm::Value* byRest = compare(llvm::ICmpInst::getUnsignedPredicate(predicate), left.drop_back(), right);
    return builder_.CreateSelect(builder_.CreateICmpEQ(left[top], right[top]), byRest, byTop);
  }

 private:
  llvm::Value* widen(llvm::Value* flag) { return builder_.CreateZExt(flag, zero_->getType()); }

  void addAt(WordList& sum, std::size_t place, llvm::Value* word) {
    for (; place < sum.size() && !isZero(word); ++place) {
      sum[place] = builder_.CreateAdd(sum[place], word);
      word = widen(builder_.CreateICmpULT(sum[place], word));
    }
  }

  llvm::IRBuilderBase& builder_;
  llvm::Value* zero_;
};

class OddIntegersToWords : public TypeLowering {
  llvm::Type* lowerLeafType(llvm::Type* type) const override {
    if (!type->isIntegerTy() || type->isIntegerTy(1) || isMachineWidth(type->getIntegerBitWidth())) return type;
    llvm::Type* word = llvm::Type::getInt64Ty(type->getContext());
    return wordCount(type) == 1 ? word : llvm::ArrayType::get(word, wordCount(type));
  }

  llvm::Constant* lowerLeafConstant(llvm::Constant& constant) const override {
    const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant);
    if (!integer) return nullptr;
    const llvm::ArrayRef words(integer->getValue().getRawData(), integer->getValue().getNumWords());
    if (words.size() == 1) return llvm::ConstantInt::get(lowerLeafType(constant.getType()), words[0]);
    return llvm::ConstantDataArray::get(constant.getContext(), words);
  }

  llvm::Value* lowerOperation(llvm::IRBuilderBase& builder, llvm::Instruction& operation) override {
    if (auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&operation))
      return join(builder, calculate(builder, *binary), operation.getType());
    if (auto* cast = llvm::dyn_cast<llvm::CastInst>(&operation)) return convert(builder, *cast);
    if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation)) {
      const WordList left = split(builder, operation.getOperand(0), comparison->isSigned());
      const WordList right = split(builder, operation.getOperand(1), comparison->isSigned());
      return WordArithmetic(builder).compare(comparison->getPredicate(), left, right);
    }
    if (!llvm::isa<llvm::SwitchInst>(operation)) return nullptr;
    llvm::Instruction* choice = builder.Insert(operation.clone());
    for (llvm::Use& operand : choice->operands()) operand.set(lowered(operand));
    return choice;
  }

  /// The words of an integer of any width, with the last extended as `isSigned` says.
  WordList split(llvm::IRBuilderBase& builder, llvm::Value* value, bool isSigned) const {
    llvm::Type* type = value->getType();
    llvm::Value* carrier = lowered(value);
    if (carrier == value) return {builder.CreateIntCast(value, builder.getInt64Ty(), isSigned)};
    WordList words;
    for (unsigned place = 0; place < wordCount(type); ++place) {
      llvm::Value* known = wordCount(type) == 1 ? carrier : llvm::FindInsertedValue(carrier, place);
      words.push_back(known ? known : builder.CreateExtractValue(carrier, place));
    }
    if (isSigned) words.back() = builder.CreateAShr(builder.CreateShl(words.back(), spareBits(type)), spareBits(type));
    return words;
  }

  /// The opposite of `split`. It drops the bits for which `type` has no room.
  llvm::Value* join(llvm::IRBuilderBase& builder, WordList words, llvm::Type* type) const {
    llvm::Type* carrier = lowerLeafType(type);
    if (carrier == type) return builder.CreateTrunc(words[0], type);
    words.resize(wordCount(type));
    words.back() = builder.CreateAnd(words.back(), ~std::uint64_t{0} >> spareBits(type));
    if (words.size() == 1) return words[0];
    llvm::Value* array = llvm::PoisonValue::get(carrier);
    for (const auto [place, word] : llvm::enumerate(words)) array = builder.CreateInsertValue(array, word, place);
    return array;
  }

  WordList calculate(llvm::IRBuilderBase& builder, const llvm::BinaryOperator& operation) const {
    const llvm::Instruction::BinaryOps opcode = operation.getOpcode();
    const bool dividesSigned = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
    WordList left = split(builder, operation.getOperand(0), dividesSigned || opcode == llvm::Instruction::AShr);
    const WordList right = split(builder, operation.getOperand(1), dividesSigned);
    if (left.size() == 1 || operation.isBitwiseLogicOp()) {
      for (auto [word, other] : llvm::zip(left, right)) word = builder.CreateBinOp(opcode, word, other);
      return left;
    }
    WordArithmetic arithmetic(builder);
    if (operation.isShift()) return arithmetic.shift(opcode, left, right[0]);
    if (opcode == llvm::Instruction::Mul) return arithmetic.multiply(left, right);
    return opcode == llvm::Instruction::Add ? arithmetic.add(left, right) : arithmetic.subtract(left, right);
  }

  llvm::Value* convert(llvm::IRBuilderBase& builder, const llvm::CastInst& cast) const {
    llvm::Value* source = cast.getOperand(0);
    llvm::Type* type = cast.getDestTy();
    if (llvm::isa<llvm::BitCastInst>(cast)) return nullptr;
    const bool isSigned = llvm::isa<llvm::SExtInst, llvm::SIToFPInst>(cast);
    WordList words = source->getType()->isIntegerTy()
                         ? split(builder, source, isSigned)
                         : WordList{builder.CreateCast(cast.getOpcode(), source, builder.getInt64Ty())};
    if (!type->isIntegerTy()) return builder.CreateCast(cast.getOpcode(), words[0], type);
    words.resize(wordCount(type), isSigned ? builder.CreateAShr(words.back(), wordBits - 1) : builder.getInt64(0));
    return join(builder, words, type);
  }
};

}  // namespace

void lowerOddIntegers(llvm::Module& module) { OddIntegersToWords().run(module); }

}  // namespace rhizome::translator
