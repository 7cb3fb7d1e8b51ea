// Bounds a kernel's integers in terms of its range and its inputs. LLVM's scalar evolution knows neither, and gives up
// on loops whose step is not constant.
//
// A value that it cannot follow may be anything: a load, a call, a parameter with unseen callers, or the end of a chain
// that is too long. Its only guess, the direction of a loop's counter, is checked by each launch.
#pragma once

#include "translator/analysis/facts.hpp"
#include "translator/analysis/formulas.hpp"

namespace rhizome::translator {

/// Expects code as the user wrote it, with its locals in registers: no loop has been rewritten.
class Bounds {
 public:
  Facts facts;
  Formulas formulas;

  /// The values that an integer of at most 64 bits, or a pointer, may have where `known` holds.
  Formula of(llvm::Value& value, const Fact* known);

  /// Formulas that are all empty if `condition` never has the value `outcome` in `block`. Nothing if they would be
  /// loose.
  std::optional<llvm::SmallVector<Formula>> occasions(llvm::Value& condition, bool outcome, llvm::BasicBlock& block);

 private:
  Formula define(llvm::Value& value, const Fact* known);
  Formula defineCall(llvm::CallBase& call);
  Formula defineParameter(llvm::Argument& parameter);
  Formula definePhi(llvm::PHINode& phi);
  Formula defineCounter(llvm::PHINode& phi, unsigned backEdge);
  /// The amount by which a counter with one first value rises, if that is the same throughout a launch and may not
  /// be 1.
  std::optional<Formula> strideOf(llvm::Value& value);
  Formula narrow(llvm::Value& value, Formula values, const Fact* known);
  Formula narrowThrough(llvm::Value& expression, llvm::Value& value, Formula values,
                        llvm::function_ref<Formula(Formula)> restrict);
  /// The values of its first operand for which `condition` has the value `outcome`.
  std::optional<Formula> witnesses(llvm::Value& condition, bool outcome, const Fact* known);
  Formula any(const llvm::Value& value);

  std::map<std::pair<llvm::Value*, const Fact*>, Formula> memory_;
  llvm::DenseMap<const llvm::Value*, Formula> guesses_;  ///< For the counters whose next value is being bounded.
  unsigned depth_ = 0;
  unsigned steps_ = 0;
};

}  // namespace rhizome::translator
