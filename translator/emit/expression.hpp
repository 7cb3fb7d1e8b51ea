// Expressions of OpenCL C, as trees that print themselves with the parentheses they need.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

namespace rhizome::translator {

/// LLVM's integers have no sign, and C's do. `None` is for everything that is not an integer.
enum class Sign { None, Signed, Unsigned };

struct Expression {
  enum class Form {
    Name,      ///< Declared elsewhere: a parameter, an array, a type.
    Variable,  ///< Declared by `declareVariables`.
    Literal,
    Call,
    Cast,
    Prefix,
    Infix,
    Conditional,
    Subscript,
    Member,
    Braces,  ///< A compound literal.
  };

  Form form = Form::Name;
  std::string text;  ///< The name, digits, operator, type or member.
  std::vector<Expression> operands = {};
  Sign sign = Sign::None;

  bool operator==(const Expression& other) const;
  bool isInfix(const char* symbol) const { return form == Form::Infix && text == symbol; }
};

Expression named(std::string name, Sign sign = Sign::None);
Expression callOf(std::string function, std::vector<Expression> arguments, Sign sign = Sign::None);
Expression castTo(std::string type, Expression operand, Sign sign);
Expression prefix(std::string symbol, Expression operand, Sign sign);
Expression infix(Expression left, std::string symbol, Expression right, Sign sign);

/// `target = value`, or `target += ...` or `++target` where that says the same.
Expression assignment(Expression target, Expression value);

/// The opposite of a condition.
Expression negated(Expression condition);

/// Drops the suffix of a small integer literal. Use it only where another operand determines the type.
Expression withoutSuffix(Expression expression);

void forEachVariable(const Expression& expression, llvm::function_ref<void(const std::string&)> visit);
bool mentions(const Expression& expression, const std::string& variable);

std::string spell(const Expression& expression);

}  // namespace rhizome::translator
