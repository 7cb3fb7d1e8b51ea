// Builds the formulas of "format/bounds.hpp", each of which describes a set of integers. `Kind::Any` is the set of all.
#pragma once

#include "format/bounds.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A formula always contains every value that can occur. The flags only estimate whether it is precise. An imprecise
/// one is not worth using: its proof would fail in most launches, and one failed proof keeps all checks.
struct Formula {
  std::uint32_t index = 0;
  bool hasLowerBound = false;
  bool hasUpperBound = false;
  bool isFixed = false;  ///< It has one value in a launch, though the launch may find a wider interval for it.

  bool isTight() const { return hasLowerBound && hasUpperBound; }
};

class Formulas {
 public:
  using Kind = format::Bound::Kind;

  Formula leaf(Kind kind, unsigned bits, std::uint64_t value = 0);
  Formula convert(Formula source, unsigned bits, bool isSigned);
  /// Arithmetic, `Either` or `Given`.
  Formula combine(Kind kind, Formula left, Formula right, bool isSigned = false);
  /// Narrows `left` to the values for which the comparison can hold.
  Formula where(Formula left, llvm::CmpInst::Predicate predicate, Formula right);
  Formula induction(Formula guess, Formula start, Formula next, bool isSigned);
  Formula inStep(Formula values, Formula counter, Formula step);
  unsigned bitsOf(Formula formula) const { return bounds_[formula.index].bits; }

  /// Copies a formula and its operands to `proof`, and returns its index there. Every call must pass the same proof.
  std::uint32_t publish(Formula formula, format::Proof& proof) { return publish(formula.index, proof); }

 private:
  std::uint32_t intern(const format::Bound& bound);
  std::uint32_t publish(std::uint32_t index, format::Proof& proof);

  std::vector<format::Bound> bounds_;
  std::map<format::Bound, std::uint32_t> indices_;
  std::map<std::uint32_t, std::uint32_t> published_;
};

}  // namespace rhizome::translator
