// Turns the values of one function into C expressions. The work is spread over values.cpp (constants, aggregates and
// calls), arithmetic.cpp and addresses.cpp.
#pragma once

#include "translator/emit/program.hpp"
#include "translator/emit/variables.hpp"

namespace llvm {
class CallInst;
class Constant;
class DataLayout;
class FCmpInst;
class GEPOperator;
class ICmpInst;
class Operator;
class SelectInst;
}  // namespace llvm

namespace rhizome::translator {

/// An integer expression has the width of its value, and the signedness in `Expression::sign`. Below 32 bits its C type
/// may be wider, because C computes in `int`, but its value is in range.
class ValueWriter {
 public:
  ValueWriter(const llvm::Function& function, ProgramScope& program, const Variables& variables);

  /// Refers to `value`. Constants and loads, which can have either sign for free, take `hint`.
  Expression use(const llvm::Value& value, Sign hint = Sign::None);

  /// Computes the result of an instruction from its operands.
  Expression compute(const llvm::Operator& operation, Sign hint);

  /// The `type` in memory at `pointer`, to read or to assign. `access` is the load or store, which may name a field.
  Expression place(const llvm::Value& pointer, llvm::Type* type, Sign sign, AccessMode mode,
                   const llvm::Instruction* access = nullptr);

  /// The implicit parameters that the expressions so far have used.
  const ImplicitParameters& implicitParameters() const { return implicitParameters_; }

 private:
  struct Sum;

  Expression useAs(const llvm::Value& value, Sign sign);
  Expression withSign(Expression expression, llvm::Type* type, Sign sign);
  Expression constant(const llvm::Constant& value, Sign sign);
  Expression member(const llvm::Value& aggregate, llvm::ArrayRef<unsigned> path);
  Expression assemble(const llvm::Value& aggregate, llvm::ArrayRef<unsigned> path);
  Expression kernelArgument(const llvm::Function& declaration);
  Expression call(const llvm::CallInst& call);
  Expression builtinCall(const llvm::CallInst& call);

  std::pair<Expression, Expression> usePair(const llvm::Value& left, const llvm::Value& right, Sign hint);
  Expression logic(const llvm::Operator& operation);
  Expression integerArithmetic(const llvm::Operator& operation, Sign hint);
  Expression wrapping(const llvm::Operator& operation);
  Expression shift(const llvm::Operator& operation, Sign hint);
  Expression floatArithmetic(const llvm::Operator& operation);
  Expression compareIntegers(const llvm::ICmpInst& comparison);
  Expression compareFloats(const llvm::FCmpInst& comparison);
  Expression choose(const llvm::SelectInst& select, Sign hint);
  Expression convert(const llvm::Operator& conversion, Sign hint);
  Expression resize(const llvm::Operator& conversion, Sign hint);

  const llvm::Value& splitAddress(const llvm::Value& pointer, Sum& offset);
  const llvm::Value& splitStep(const llvm::GEPOperator& step, Sum& offset);
  std::optional<Expression> fieldSubscript(const llvm::Instruction& access, Sum index);
  Expression addTo(std::optional<Expression> start, const Sum& sum);
  Expression address(const llvm::GEPOperator& step);

  const llvm::DataLayout& layout_;
  ProgramScope& program_;
  const Variables& variables_;
  ImplicitParameters implicitParameters_;
};

}  // namespace rhizome::translator
