// Equal formulas are shared. Each operation also estimates whether its result has useful bounds.
#include "translator/analysis/formulas.hpp"

namespace rhizome::translator {

Formula Formulas::leaf(Kind kind, unsigned bits, std::uint64_t value) {
  const bool isKnown = kind != Kind::Any;
  const bool isId = kind == Kind::GlobalId || kind == Kind::LocalId || kind == Kind::GroupId;
  return {intern({kind, static_cast<std::uint8_t>(bits), false, value}), isKnown, isKnown, isKnown && !isId};
}

Formula Formulas::convert(Formula source, unsigned bits, bool isSigned) {
  if (bits == bitsOf(source)) return source;
  if (!source.isTight() && !isSigned) source.hasLowerBound = source.hasUpperBound = false;
  source.index = intern({Kind::Convert, static_cast<std::uint8_t>(bits), isSigned, 0, {source.index}});
  return source;
}

Formula Formulas::combine(Kind kind, Formula left, Formula right, bool isSigned) {
  Formula result{intern({kind, bounds_[left.index].bits, isSigned, 0, {left.index, right.index}}),
                 left.hasLowerBound && right.hasLowerBound, left.hasUpperBound && right.hasUpperBound,
                 left.isFixed && right.isFixed};
  const auto setTight = [&](bool isTight) { result.hasLowerBound = result.hasUpperBound = isTight; };
  switch (kind) {
    case Kind::Given: return {result.index, left.hasLowerBound, left.hasUpperBound, left.isFixed};
    case Kind::Add: break;
    case Kind::Either: result.isFixed = false; break;
    // The operands of a difference are often correlated, which intervals cannot express.
    case Kind::Subtract:
      if (!right.isFixed) setTight(result.isTight() && left.isFixed);
      break;
    case Kind::And: setTight(left.isTight() || right.isTight()); break;
    case Kind::Remainder: setTight(right.isTight() && (left.hasLowerBound || !isSigned)); break;
    default: setTight(result.isTight());
  }
  return result;
}

Formula Formulas::where(Formula left, llvm::CmpInst::Predicate predicate, Formula right) {
  using llvm::ICmpInst;
  const bool isSigned = ICmpInst::isSigned(predicate);
  Kind kind = predicate == ICmpInst::ICMP_EQ ? Kind::Equal : Kind::Unequal;
  if (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate)) {
    kind = ICmpInst::isLT(predicate) ? Kind::Below : Kind::AtMost;
    left.hasUpperBound |= isSigned ? right.hasUpperBound : right.isTight();
    left.hasLowerBound |= !isSigned && right.isTight();
  } else if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    kind = ICmpInst::isGT(predicate) ? Kind::Above : Kind::AtLeast;
    left.hasLowerBound |= right.hasLowerBound;
  } else if (kind == Kind::Equal && right.isTight()) {
    left.hasLowerBound = left.hasUpperBound = true;
  }
  left.index = intern({kind, bounds_[left.index].bits, isSigned, 0, {left.index, right.index}});
  return left;
}

Formula Formulas::induction(Formula guess, Formula start, Formula next, bool isSigned) {
  const bool isTight = start.isTight() && next.isTight();
  return {intern({Kind::Induction, bounds_[start.index].bits, isSigned, 0, {guess.index, start.index, next.index}}),
          isTight, isTight};
}

Formula Formulas::inStep(Formula values, Formula counter, Formula step) {
  if (bounds_[counter.index].kind != Kind::Induction || !bounds_[counter.index].isSigned) return values;
  values.index = intern({Kind::InStep, bounds_[values.index].bits, true, 0, {values.index, counter.index, step.index}});
  return values;
}

std::uint32_t Formulas::intern(const format::Bound& bound) {
  const auto [known, isNew] = indices_.try_emplace(bound, bounds_.size());
  if (isNew) bounds_.push_back(bound);
  return known->second;
}

std::uint32_t Formulas::publish(std::uint32_t index, format::Proof& proof) {
  if (const auto known = published_.find(index); known != published_.end()) return known->second;
  format::Bound bound = bounds_[index];
  for (std::uint32_t& operand : bound.operands) operand = publish(operand, proof);
  proof.bounds.push_back(std::move(bound));
  return published_[index] = proof.bounds.size() - 1;
}

}  // namespace rhizome::translator
