// Addresses and the places that they point to. Whole elements are reached by a subscript, as in `at(Float, a)[i]`,
// so that the driver sees the arrays that the user wrote.
#include "translator/emit/literals.hpp"
#include "translator/emit/values.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A constant plus multiples of values.
struct ValueWriter::Sum {
  llvm::MapVector<llvm::Value*, llvm::APInt> terms;
  llvm::APInt constant = llvm::APInt::getZero(64);
  bool mayWrap = false;

  bool empty() const { return terms.empty() && constant.isZero(); }

  /// Takes out what is a multiple of `size`, and returns it divided by that.
  Sum takeMultiplesOf(std::int64_t size) {
    Sum quotient{.terms = {}, .mayWrap = mayWrap};
    for (const auto& [value, factor] : terms)
      if (factor.srem(size) == 0) quotient.terms.insert({value, factor.sdiv(size)});
    terms.remove_if([&](const auto& term) { return quotient.terms.contains(term.first); });
    if (constant.srem(size) == 0) quotient.constant = std::exchange(constant, llvm::APInt::getZero(64)).sdiv(size);
    return quotient;
  }
};

/// Returns the base of `pointer`, and adds to `offset` the folded steps that lead away from it.
const llvm::Value& ValueWriter::splitAddress(const llvm::Value& pointer, Sum& offset) {
  const auto* step = llvm::dyn_cast<llvm::GEPOperator>(&pointer);
  return step && !variables_.find(pointer) ? splitStep(*step, offset) : pointer;
}

const llvm::Value& ValueWriter::splitStep(const llvm::GEPOperator& step, Sum& offset) {
  const llvm::Value& base = splitAddress(*step.getPointerOperand(), offset);
  step.collectOffset(layout_, 64, offset.terms, offset.constant);
  offset.mayWrap |= !step.isInBounds();
  return base;
}

Expression ValueWriter::addTo(std::optional<Expression> start, const Sum& sum) {
  const auto add = [&](Expression term, bool subtracts) {
    if (!start) {
      start = subtracts ? prefix("-", term, term.sign) : std::move(term);
      return;
    }
    const Sign sign = start->sign == Sign::Signed ? term.sign : start->sign;
    start = infix(std::move(*start), subtracts ? "-" : "+", withoutSuffix(std::move(term)), sign);
  };
  for (const auto& [value, factor] : sum.terms) {
    llvm::Type* wide = llvm::Type::getInt64Ty(value->getContext());
    Expression term =
        value->getType() == wide ? use(*value) : castTo("long", useAs(*value, Sign::Signed), Sign::Signed);
    if (sum.mayWrap && (!factor.isOne() || sum.terms.size() > 1))
      term = withSign(std::move(term), wide, Sign::Unsigned);
    if (const Sign sign = term.sign; !factor.abs().isOne())
      term = infix(std::move(term), "*", withoutSuffix(integerLiteral(factor.abs(), sign)), sign);
    add(std::move(term), factor.isNegative());
  }
  if (!sum.constant.isZero()) add(integerLiteral(sum.constant.abs(), Sign::Signed), sum.constant.isNegative());
  return std::move(*start);
}

Expression ValueWriter::address(const llvm::GEPOperator& step) {
  Sum offset;
  const llvm::Value& base = splitStep(step, offset);
  return addTo(use(base), offset);
}

/// Spells `index` with the name of the accessed field, as in `i * 3 + Body_mass`. Nothing if the field has no name.
std::optional<Expression> ValueWriter::fieldSubscript(const llvm::Instruction& access, Sum index) {
  // Small enough that the field's constant plus the rest cannot overflow an `int`.
  if (!index.constant.isSignedIntN(31)) return std::nullopt;
  const std::optional<FieldConstants::Constant> field = program_.fields.use(access, index.constant.getSExtValue());
  if (!field) return std::nullopt;
  Sum rest{.terms = {}, .constant = std::exchange(index.constant, llvm::APInt::getZero(64)) - field->index};

  Expression subscript = named(field->name, Sign::Signed);
  if (!index.empty()) {
    Expression variablePart = addTo(std::nullopt, index);
    const Sign sign = variablePart.sign;
    subscript = infix(std::move(variablePart), "+", std::move(subscript), sign);
  }
  return addTo(std::move(subscript), rest);
}

Expression ValueWriter::place(const llvm::Value& pointer, llvm::Type* type, Sign sign, AccessMode mode,
                              const llvm::Instruction* access) {
  if (sign == Sign::None || !type->isIntegerTy()) sign = usualSign(type);
  if (const auto* state = llvm::dyn_cast<llvm::GlobalVariable>(&pointer); state && state->isThreadLocal()) {
    implicitParameters_.item = true;
    return {Expression::Form::Member, "->" + program_.names.at(state), {named("item")}, usualSign(type)};
  }

  Sum offset;
  const llvm::Value& base = splitAddress(pointer, offset);
  const Sum index = offset.takeMultiplesOf(static_cast<std::int64_t>(layout_.getTypeStoreSize(type)));
  const unsigned space = pointer.getType()->getPointerAddressSpace();
  if (space == heapSpace)
    (mode == AccessMode::ReadOnly ? implicitParameters_.readOnly : implicitParameters_.heap) = true;
  Expression array = program_.prelude.pointerTo(type, sign, mode, space, addTo(use(base), offset));
  if (std::optional<Expression> field = access ? fieldSubscript(*access, index) : std::nullopt)
    return {Expression::Form::Subscript, "", {std::move(array), std::move(*field)}, sign};
  if (index.empty()) return prefix("*", std::move(array), sign);

  Expression subscript = addTo(std::nullopt, index);
  // A subscript widens its index by itself.
  if (index.terms.size() == 1 && subscript.form == Expression::Form::Cast &&
      llvm::isa<llvm::SExtInst, llvm::ZExtInst>(index.terms.front().first) &&
      !llvm::cast<llvm::CastInst>(index.terms.front().first)->getSrcTy()->isIntegerTy(1))
    subscript = Expression(subscript.operands[0]);
  if (index.terms.empty()) subscript = withoutSuffix(integerLiteral(index.constant, Sign::Signed));
  return {Expression::Form::Subscript, "", {std::move(array), std::move(subscript)}, sign};
}

}  // namespace rhizome::translator
