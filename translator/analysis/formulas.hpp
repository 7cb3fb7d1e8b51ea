// Builds the formulas of "format/bounds.hpp", and keeps track of which are worth working out. What is not
// known is `Kind::Any`.
#pragma once

#include "format/bounds.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Every formula is true. The flags only guess at whether it is tight: a proof that needs a loose one would fail in
/// most launches, and take the other checks' proofs with it.
struct Formula {
  std::uint32_t index = 0;
  bool hasFloor = false;
  bool hasCeiling = false;
  bool isFixed = false;  ///< It has one value in a launch, though the launch may find a wider interval for it.

  bool isTight() const { return hasFloor && hasCeiling; }
};

class Formulas {
 public:
  using Kind = format::Bound::Kind;

  Formula leaf(Kind kind, unsigned bits, std::uint64_t value = 0);
  Formula convert(Formula source, unsigned bits, bool isSigned);
  /// Arithmetic, `Either` or `Given`.
  Formula combine(Kind kind, Formula left, Formula right, bool isSigned = false);
  /// The values of `left` that stand so to some value of `right`.
  Formula where(Formula left, llvm::CmpInst::Predicate predicate, Formula right);
  Formula induction(Formula guess, Formula start, Formula next, bool isSigned);
  Formula inStep(Formula values, Formula counter, Formula step);
  unsigned bitsOf(Formula formula) const { return bounds_[formula.index].bits; }

  /// Adds a formula, and what it needs, to `proof`, which must always be the same. Returns its index there.
  std::uint32_t publish(Formula formula, format::Proof& proof) { return publish(formula.index, proof); }

 private:
  std::uint32_t intern(const format::Bound& bound);
  std::uint32_t publish(std::uint32_t index, format::Proof& proof);

  std::vector<format::Bound> bounds_;
  std::map<format::Bound, std::uint32_t> indices_;
  std::map<std::uint32_t, std::uint32_t> published_;
};

}  // namespace rhizome::translator
