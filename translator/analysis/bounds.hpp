// Range analysis: bounds a kernel's integers by formulas over the launch's range and inputs. LLVM's scalar evolution
// knows neither, and gives up on loops whose step is not constant.
//
// A value that cannot be followed is unbounded: an unmarked load, a call, a parameter with unknown callers, or the end
// of a chain that is too long. The only guess is the direction of a loop's counter, and each launch verifies it.
#pragma once

#include "translator/analysis/formulas.hpp"
#include "translator/analysis/path_conditions.hpp"

namespace rhizome::translator {

/// Says that a launch bounds the value of `instruction`, read as unsigned, by the input `least` and the next one.
void markRange(llvm::Instruction& instruction, std::uint32_t least);

/// Expects code as the user wrote it, with its locals in registers: no loop has been rewritten.
class Bounds {
 public:
  PathConditions conditions;
  Formulas formulas;

  /// The values that an integer of at most 64 bits, or a pointer, may have where `known` holds.
  Formula of(llvm::Value& value, const PathCondition* known);

  /// Formulas for the values that would give `condition` the value `outcome` in `block`. If all are empty at a launch,
  /// that cannot happen. Returns nothing if they would be too imprecise ever to be empty.
  std::optional<llvm::SmallVector<Formula>> counterexamples(llvm::Value& condition, bool outcome,
                                                            llvm::BasicBlock& block);

 private:
  Formula define(llvm::Value& value, const PathCondition* known);
  Formula defineMarked(const llvm::Instruction& instruction, const llvm::MDNode& mark);
  Formula defineCall(llvm::CallBase& call);
  Formula defineParameter(llvm::Argument& parameter);
  Formula definePhi(llvm::PHINode& phi);
  Formula defineCounter(llvm::PHINode& phi, unsigned backEdge);
  /// The step of a counter, if its start and step are both constant during a launch and the step may exceed 1.
  std::optional<Formula> strideOf(llvm::Value& value);
  Formula narrow(llvm::Value& value, Formula values, const PathCondition* known);
  Formula narrowThrough(llvm::Value& expression, llvm::Value& value, Formula values,
                        llvm::function_ref<Formula(Formula)> restrict);
  /// The values of its first operand for which `condition` has the value `outcome`.
  std::optional<Formula> witnesses(llvm::Value& condition, bool outcome, const PathCondition* known);
  Formula any(const llvm::Value& value);

  std::map<std::pair<llvm::Value*, const PathCondition*>, Formula> memory_;
  llvm::DenseMap<const llvm::Value*, Formula> guesses_;  ///< The assumed ranges of the counters being analysed.
  unsigned depth_ = 0;
  unsigned steps_ = 0;
};

}  // namespace rhizome::translator
