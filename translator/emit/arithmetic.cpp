// Operators, comparisons and conversions. C's arithmetic is signed where LLVM promises no overflow, because drivers
// optimise that better, and unsigned where it may wrap.
#include "translator/emit/literals.hpp"
#include "translator/emit/values.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

using Opcode = llvm::Instruction;

const char* operatorSymbol(unsigned opcode) {
  switch (opcode) {
    case Opcode::Add:
    case Opcode::FAdd: return "+";
    case Opcode::Sub:
    case Opcode::FSub: return "-";
    case Opcode::Mul:
    case Opcode::FMul: return "*";
    case Opcode::SDiv:
    case Opcode::UDiv:
    case Opcode::FDiv: return "/";
    case Opcode::SRem:
    case Opcode::URem: return "%";
    case Opcode::And: return "&";
    case Opcode::Or: return "|";
    case Opcode::Xor: return "^";
    case Opcode::Shl: return "<<";
    default: return ">>";
  }
}

/// For an integer predicate or an ordered floating-point one.
const char* comparisonSymbol(llvm::CmpInst::Predicate predicate) {
  const llvm::StringRef name = llvm::CmpInst::getPredicateName(predicate).take_back(2);
  if (name == "eq") return "==";
  if (name == "ne") return "!=";
  if (name[0] == 'l') return name[1] == 't' ? "<" : "<=";
  return name[1] == 't' ? ">" : ">=";
}

bool isLiteral(const Expression& expression) { return expression.form == Expression::Form::Literal; }

/// Drops a literal's suffix, since C converts it to the type of the other operand.
void dropSpareSuffix(Expression& left, Expression& right) {
  if (isLiteral(right)) {
    right = withoutSuffix(std::move(right));
  } else {
    left = withoutSuffix(std::move(left));
  }
}

Expression operate(Expression left, const char* symbol, Expression right, Sign sign) {
  dropSpareSuffix(left, right);
  return infix(std::move(left), symbol, std::move(right), sign);
}

/// What C's conversions make of two operands of one width.
Sign commonSign(const Expression& left, const Expression& right) {
  return left.sign == right.sign ? left.sign : Sign::Unsigned;
}

bool isNarrow(const llvm::Type* type) { return isIntegral(type) && bitsOf(type) < 32; }

bool cannotOverflow(const llvm::Operator& operation) {
  return llvm::cast<llvm::OverflowingBinaryOperator>(operation).hasNoSignedWrap();
}

}  // namespace

/// Expressions for two operands, with the same signedness where that needs no cast or C would not convert by itself.
std::pair<Expression, Expression> ValueWriter::usePair(const llvm::Value& left, const llvm::Value& right, Sign hint) {
  if (llvm::isa<llvm::Constant>(left) && !llvm::isa<llvm::Constant>(right)) {
    auto [second, first] = usePair(right, left, hint);
    return {std::move(first), std::move(second)};
  }
  Expression first = use(left, hint);
  Expression second = isNarrow(left.getType()) ? useAs(right, first.sign) : use(right, first.sign);
  return {std::move(first), std::move(second)};
}

Expression ValueWriter::logic(const llvm::Operator& operation) {
  Expression left = use(*operation.getOperand(0));
  Expression right = use(*operation.getOperand(1));
  switch (operation.getOpcode()) {
    case Opcode::And:
    case Opcode::Mul: return infix(std::move(left), "&&", std::move(right), Sign::Unsigned);
    case Opcode::Or: return infix(std::move(left), "||", std::move(right), Sign::Unsigned);
    case Opcode::Xor:
    case Opcode::Add:
    case Opcode::Sub:
      if (isLiteral(right) && right.text == "true") return negated(std::move(left));
      return infix(std::move(left), "!=", std::move(right), Sign::Unsigned);
    case Opcode::SRem:
    case Opcode::URem: return integerLiteral(llvm::APInt::getZero(1), Sign::Unsigned);
    default: return left;  // One bit can only be divided by 1 or shifted by 0.
  }
}

Expression ValueWriter::integerArithmetic(const llvm::Operator& operation, Sign hint) {
  const unsigned opcode = operation.getOpcode();
  const llvm::Value& left = *operation.getOperand(0);
  const llvm::Value& right = *operation.getOperand(1);
  if (Opcode::isIntDivRem(opcode)) {
    const Sign sign = opcode == Opcode::SDiv || opcode == Opcode::SRem ? Sign::Signed : Sign::Unsigned;
    return operate(useAs(left, sign), operatorSymbol(opcode), useAs(right, sign), sign);
  }
  if (Opcode::isBitwiseLogicOp(opcode)) {
    auto [first, second] = usePair(left, right, hint);
    const Sign sign = commonSign(first, second);
    const auto* mask = llvm::dyn_cast<llvm::ConstantInt>(&right);
    if (opcode == Opcode::Xor && mask && mask->isMinusOne() && !isNarrow(left.getType()))
      return prefix("~", std::move(first), sign);
    return operate(std::move(first), operatorSymbol(opcode), std::move(second), sign);
  }
  Expression result = Opcode::isShift(opcode) ? shift(operation, hint) : wrapping(operation);
  if (!isNarrow(left.getType()) || opcode == Opcode::LShr || opcode == Opcode::AShr) return result;
  const Sign sign = hint == Sign::None ? Sign::Unsigned : hint;
  return castTo(program_.prelude.typeName(left.getType(), sign), std::move(result), sign);
}

/// Addition, subtraction and multiplication. Below 32 bits the caller cuts the result to size.
Expression ValueWriter::wrapping(const llvm::Operator& operation) {
  llvm::Type* type = operation.getType();
  const llvm::Value* right = operation.getOperand(1);
  const char* symbol = operatorSymbol(operation.getOpcode());
  if (const auto* step = llvm::dyn_cast<llvm::ConstantInt>(right);
      step && operation.getOpcode() == Opcode::Add && step->isNegative() && !step->isMinValue(true)) {
    right = llvm::ConstantInt::get(type, -step->getValue());
    symbol = "-";
  }

  Sign sign = cannotOverflow(operation) ? Sign::Signed : Sign::Unsigned;
  Expression first = use(*operation.getOperand(0), sign);
  Expression second = use(*right, sign);
  if (isNarrow(type)) {
    // The product of two `ushort`s overflows the `int` that C computes it in.
    if (type->isIntegerTy(16) && operation.getOpcode() == Opcode::Mul) first = castTo("uint", first, Sign::Unsigned);
    return infix(std::move(first), symbol, std::move(second), sign);
  }
  // Signed arithmetic helps a driver to widen an index. At 64 bits there is nothing to widen, so it is not worth a
  // cast.
  if (type->isIntegerTy(64) && commonSign(first, second) == Sign::Unsigned) sign = Sign::Unsigned;
  const auto settlesUnsigned = [](const Expression& side) { return side.sign == Sign::Unsigned && !isLiteral(side); };
  if (sign == Sign::Unsigned && (settlesUnsigned(first) || settlesUnsigned(second)))
    return operate(std::move(first), symbol, std::move(second), sign);
  first = withSign(std::move(first), type, sign);
  if (sign == Sign::Signed || isLiteral(first)) second = withSign(std::move(second), type, sign);
  return operate(std::move(first), symbol, std::move(second), sign);
}

Expression ValueWriter::shift(const llvm::Operator& operation, Sign hint) {
  const unsigned opcode = operation.getOpcode();
  const llvm::Value& shifted = *operation.getOperand(0);
  Expression left = opcode == Opcode::Shl ? use(shifted, hint)
                                          : useAs(shifted, opcode == Opcode::AShr ? Sign::Signed : Sign::Unsigned);
  const Sign sign = left.sign;
  // OpenCL's shifts may wrap, so a small shift that cannot overflow is printed as a product, which tells the driver so.
  constexpr unsigned largestFactorShift = 6;
  const auto* count = llvm::dyn_cast<llvm::ConstantInt>(operation.getOperand(1));
  if (opcode == Opcode::Shl && count && count->getValue().ule(largestFactorShift) && cannotOverflow(operation)) {
    const llvm::APInt factor = llvm::APInt::getOneBitSet(count->getBitWidth(), count->getZExtValue());
    return operate(std::move(left), "*", integerLiteral(factor, sign), sign);
  }
  return infix(std::move(left), operatorSymbol(opcode), withoutSuffix(use(*operation.getOperand(1))), sign);
}

Expression ValueWriter::floatArithmetic(const llvm::Operator& operation) {
  program_.prelude.needs.floats |= operation.getType()->isFloatTy();
  program_.prelude.needs.floatDivision |=
      operation.getType()->isFloatTy() && operation.getOpcode() == llvm::Instruction::FDiv;
  program_.prelude.needs.doubles |= operation.getType()->isDoubleTy();
  Expression left = use(*operation.getOperand(0));
  if (operation.getOpcode() == Opcode::FNeg) return prefix("-", std::move(left), Sign::None);
  Expression right = use(*operation.getOperand(1));
  if (operation.getOpcode() == Opcode::FRem) return callOf("fmod", {std::move(left), std::move(right)});
  return infix(std::move(left), operatorSymbol(operation.getOpcode()), std::move(right), Sign::None);
}

Expression ValueWriter::compareIntegers(const llvm::ICmpInst& comparison) {
  const llvm::Value& left = *comparison.getOperand(0);
  const llvm::Value& right = *comparison.getOperand(1);
  const char* symbol = comparisonSymbol(comparison.getPredicate());
  if (comparison.isEquality()) {
    auto [first, second] = usePair(left, right, Sign::None);
    return operate(std::move(first), symbol, std::move(second), Sign::Unsigned);
  }
  const Sign sign = comparison.isSigned() ? Sign::Signed : Sign::Unsigned;
  return operate(useAs(left, sign), symbol, useAs(right, sign), Sign::Unsigned);
}

Expression ValueWriter::compareFloats(const llvm::FCmpInst& comparison) {
  using Predicate = llvm::CmpInst::Predicate;
  // Each predicate that holds for a NaN is the opposite of one that does not.
  const bool holdsForNan = comparison.getPredicate() >= Predicate::FCMP_UNO;
  const Predicate predicate = holdsForNan ? comparison.getInversePredicate() : comparison.getPredicate();
  Expression left = use(*comparison.getOperand(0));
  Expression right = use(*comparison.getOperand(1));
  Expression ordered = integerLiteral(llvm::APInt::getZero(1), Sign::Unsigned);
  if (predicate == Predicate::FCMP_ONE || predicate == Predicate::FCMP_ORD) {
    ordered = callOf(predicate == Predicate::FCMP_ONE ? "islessgreater" : "isordered", {left, right}, Sign::Unsigned);
  } else if (predicate != Predicate::FCMP_FALSE) {
    ordered = infix(std::move(left), comparisonSymbol(predicate), std::move(right), Sign::Unsigned);
  }
  return holdsForNan ? negated(std::move(ordered)) : ordered;
}

Expression ValueWriter::choose(const llvm::SelectInst& select, Sign hint) {
  Expression condition = use(*select.getCondition());
  auto [yes, no] = usePair(*select.getTrueValue(), *select.getFalseValue(), hint);
  if (select.getType()->isIntegerTy(1) && (isLiteral(yes) || isLiteral(no))) {
    if (isLiteral(no)) {
      condition = negated(std::move(condition));
      std::swap(yes, no);
    }
    if (yes.text == "true") return infix(std::move(condition), "||", std::move(no), Sign::Unsigned);
    return infix(negated(std::move(condition)), "&&", std::move(no), Sign::Unsigned);
  }
  const Sign sign = commonSign(yes, no);
  dropSpareSuffix(yes, no);
  return {Expression::Form::Conditional, "", {std::move(condition), std::move(yes), std::move(no)}, sign};
}

Expression ValueWriter::convert(const llvm::Operator& conversion, Sign hint) {
  const llvm::Value& source = *conversion.getOperand(0);
  llvm::Type* type = conversion.getType();
  const unsigned opcode = conversion.getOpcode();
  if (opcode == Opcode::AddrSpaceCast) throw InternalError("a pointer changes its address space");
  if (isIntegral(type) && isIntegral(source.getType())) return resize(conversion, hint);

  Sign sign = usualSign(type);
  if (opcode == Opcode::FPToSI || opcode == Opcode::FPToUI)
    sign = opcode == Opcode::FPToSI ? Sign::Signed : Sign::Unsigned;
  if (type->isIntegerTy(1)) return infix(castTo("int", use(source), sign), "!=", named("0"), Sign::Unsigned);
  const std::string name = program_.prelude.typeName(type, sign);
  switch (opcode) {
    case Opcode::BitCast: return callOf("as_" + name, {use(source, Sign::Unsigned)}, sign);
    case Opcode::SIToFP: return castTo(name, useAs(source, Sign::Signed), sign);
    case Opcode::UIToFP:
      return castTo(name, llvm::cast<Opcode>(conversion).hasNonNeg() ? use(source) : useAs(source, Sign::Unsigned),
                    sign);
    case Opcode::PtrToInt:
    case Opcode::IntToPtr: return castTo(name, castTo("uintptr_t", use(source), Sign::Unsigned), sign);
    default: return castTo(name, use(source), sign);
  }
}

/// From one integral type to another.
Expression ValueWriter::resize(const llvm::Operator& conversion, Sign hint) {
  const llvm::Value& source = *conversion.getOperand(0);
  llvm::Type* type = conversion.getType();
  if (bitsOf(type) == bitsOf(source.getType()))
    return type->isPointerTy() ? useAs(source, Sign::Unsigned) : use(source, hint);
  if (type->isIntegerTy(1))
    return infix(infix(use(source), "&", named("1"), Sign::Signed), "!=", named("0"), Sign::Unsigned);

  const bool extendsSign = conversion.getOpcode() == Opcode::SExt;
  const auto* extension = llvm::dyn_cast<llvm::ZExtInst>(&conversion);
  const bool anySign = bitsOf(type) < bitsOf(source.getType()) || (extension && extension->hasNonNeg());
  Expression operand = anySign ? use(source) : useAs(source, extendsSign ? Sign::Signed : Sign::Unsigned);
  Sign sign = extendsSign ? Sign::Signed : usualSign(type);
  if (hint != Sign::None && !type->isPointerTy()) sign = hint;
  return castTo(program_.prelude.typeName(type, sign), std::move(operand), sign);
}

}  // namespace rhizome::translator
