// Builds, simplifies and prints expression trees.
#include "translator/emit/expression.hpp"

#include <llvm/ADT/StringSwitch.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

using Form = Expression::Form;

/// C's levels, loosest first.
enum class Precedence { Assignment, Conditional, Or, And, Bitwise, Comparison, Shift, Sum, Product, Unary, Postfix };

Precedence precedenceOf(const Expression& expression) {
  switch (expression.form) {
    case Form::Conditional: return Precedence::Conditional;
    case Form::Cast:
    case Form::Prefix: return Precedence::Unary;
    case Form::Literal: return expression.text.starts_with('-') ? Precedence::Unary : Precedence::Postfix;
    case Form::Infix:
      return llvm::StringSwitch<Precedence>(expression.text)
          .Cases("*", "/", "%", Precedence::Product)
          .Cases("+", "-", Precedence::Sum)
          .Cases("<<", ">>", Precedence::Shift)
          .Cases("<", "<=", ">", ">=", "==", "!=", Precedence::Comparison)
          .Cases("&", "|", "^", Precedence::Bitwise)
          .Case("&&", Precedence::And)
          .Case("||", Precedence::Or)
          .Default(Precedence::Assignment);
    default: return Precedence::Postfix;
  }
}

/// Spells `expression`, in parentheses if it binds more loosely than `least`.
std::string spellAtLeast(const Expression& expression, Precedence least) {
  return precedenceOf(expression) < least ? "(" + spell(expression) + ")" : spell(expression);
}

/// Beyond what C needs, this keeps the parentheses that readers expect: around `&&` in `||`, and in bit arithmetic.
std::string spellInfix(const Expression& expression) {
  const Expression& first = expression.operands[0];
  Precedence left = precedenceOf(expression);
  auto right = static_cast<Precedence>(static_cast<int>(left) + 1);
  switch (left) {
    case Precedence::Or:
    case Precedence::And: left = right = Precedence::Bitwise; break;
    case Precedence::Bitwise:
    case Precedence::Shift: left = right = Precedence::Unary; break;
    case Precedence::Comparison: left = right; break;
    default: break;
  }
  const bool continuesChain =
      first.isInfix(expression.text.c_str()) && precedenceOf(expression) != Precedence::Comparison;
  return (continuesChain ? spell(first) : spellAtLeast(first, left)) + " " + expression.text + " " +
         spellAtLeast(expression.operands[1], right);
}

std::string spellPrefix(const Expression& expression) {
  const std::string operand = spellAtLeast(expression.operands[0], Precedence::Unary);
  const bool wouldFuse = expression.text == "-" && operand.starts_with('-');
  return expression.text + (wouldFuse ? "(" + operand + ")" : operand);
}

std::string spellList(const std::vector<Expression>& expressions) {
  return llvm::join(llvm::map_range(expressions, spell), ", ");
}

/// Empty if there is none: with a NaN, `a < b` and `a >= b` are both false.
llvm::StringRef oppositeComparison(const Expression& comparison) {
  if (comparison.form != Form::Infix) return "";
  if (comparison.text == "==") return "!=";
  if (comparison.text == "!=") return "==";
  if (comparison.operands[0].sign == Sign::None) return "";
  return llvm::StringSwitch<llvm::StringRef>(comparison.text)
      .Case("<", ">=")
      .Case(">=", "<")
      .Case(">", "<=")
      .Case("<=", ">")
      .Default("");
}

}  // namespace

bool Expression::operator==(const Expression& other) const {
  return form == other.form && text == other.text && operands == other.operands;
}

Expression named(std::string name, Sign sign) { return {Form::Name, std::move(name), {}, sign}; }

Expression callOf(std::string function, std::vector<Expression> arguments, Sign sign) {
  return {Form::Call, std::move(function), std::move(arguments), sign};
}

Expression castTo(std::string type, Expression operand, Sign sign) {
  return {Form::Cast, std::move(type), {std::move(operand)}, sign};
}

Expression prefix(std::string symbol, Expression operand, Sign sign) {
  return {Form::Prefix, std::move(symbol), {std::move(operand)}, sign};
}

Expression infix(Expression left, std::string symbol, Expression right, Sign sign) {
  return {Form::Infix, std::move(symbol), {std::move(left), std::move(right)}, sign};
}

Expression assignment(Expression target, Expression value) {
  const Sign sign = target.sign;
  const Precedence level = precedenceOf(value);
  const bool isArithmetic =
      value.form == Form::Infix && level >= Precedence::Bitwise && level != Precedence::Comparison;
  if (!isArithmetic || value.operands[0] != target)
    return infix(std::move(target), "=", withoutSuffix(std::move(value)), sign);
  if (level == Precedence::Sum && value.operands[1].text == "1")
    return prefix(value.text + value.text, std::move(target), sign);
  return infix(std::move(target), value.text + "=", std::move(value.operands[1]), sign);
}

Expression negated(Expression condition) {
  if (condition.form == Form::Prefix && condition.text == "!") return std::move(condition.operands[0]);
  if (condition.isInfix("&&") || condition.isInfix("||")) {
    condition.text = condition.text == "&&" ? "||" : "&&";
    for (Expression& operand : condition.operands) operand = negated(std::move(operand));
    return condition;
  }
  const llvm::StringRef opposite = oppositeComparison(condition);
  if (opposite.empty()) return prefix("!", std::move(condition), Sign::Unsigned);
  condition.text = opposite;
  return condition;
}

Expression withoutSuffix(Expression expression) {
  if (expression.form != Form::Literal || expression.sign == Sign::None) return expression;
  const llvm::StringRef digits = llvm::StringRef(expression.text).rtrim("uUL");
  if (std::int32_t value = 0; !digits.getAsInteger(0, value)) expression.text.resize(digits.size());
  return expression;
}

void forEachVariable(const Expression& expression, llvm::function_ref<void(const std::string&)> visit) {
  if (expression.form == Form::Variable) visit(expression.text);
  for (const Expression& operand : expression.operands) forEachVariable(operand, visit);
}

bool mentions(const Expression& expression, const std::string& variable) {
  bool found = false;
  forEachVariable(expression, [&](const std::string& name) { found |= name == variable; });
  return found;
}

std::string spell(const Expression& expression) {
  const std::string& text = expression.text;
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.form) {
    case Form::Call: return text + "(" + spellList(operands) + ")";
    case Form::Braces: return "(" + text + "){" + spellList(operands) + "}";
    case Form::Cast: return "(" + text + ")" + spellAtLeast(operands[0], Precedence::Unary);
    case Form::Prefix: return spellPrefix(expression);
    case Form::Infix: return spellInfix(expression);
    case Form::Subscript: return spellAtLeast(operands[0], Precedence::Postfix) + "[" + spell(operands[1]) + "]";
    case Form::Member: return spellAtLeast(operands[0], Precedence::Postfix) + text;
    case Form::Conditional:
      return spellAtLeast(operands[0], Precedence::Comparison) + " ? " + spellAtLeast(operands[1], Precedence::Or) +
             " : " + spellAtLeast(operands[2], Precedence::Conditional);
    default: return text;
  }
}

}  // namespace rhizome::translator
