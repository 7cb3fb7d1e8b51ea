// Prints statement trees, with a comment wherever the source line changes.
#include "translator/emit/statement.hpp"

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

using StatementKind = Statement::Kind;

/// The text of a statement that holds no other; empty for the rest.
std::string spellSimple(const Statement& statement) {
  const std::string value = statement.expressions.empty() ? "" : spell(statement.expressions[0]);
  switch (statement.kind) {
    case StatementKind::Evaluate: return value + ";";
    case StatementKind::Declare: return statement.text + " " + value + ";";
    case StatementKind::Label: return statement.text + ":;";
    case StatementKind::Goto: return "goto " + statement.text + ";";
    case StatementKind::Break: return "break;";
    case StatementKind::Continue: return "continue;";
    case StatementKind::Return: return value.empty() ? "return;" : "return " + value + ";";
    default: return "";
  }
}

std::string spellHead(const Statement& statement) {
  const std::vector<Expression>& parts = statement.expressions;
  switch (statement.kind) {
    case StatementKind::While: return parts.empty() ? "for (;;)" : "while (" + spell(parts[0]) + ")";
    case StatementKind::For:
      return llvm::formatv("for ({0} {1};{2}; {3})", statement.text, spell(parts[0]),
                           parts.size() > 2 ? " " + spell(parts[2]) : "", spell(parts[1]));
    case StatementKind::Switch: return "switch (" + spell(parts[0]) + ")";
    case StatementKind::Case:
      if (parts.empty()) return "default:";
      return "case " + llvm::join(llvm::map_range(parts, spell), ": case ") + ":";
    default: return "if (" + spell(parts[0]) + ")";
  }
}

class BodyPrinter {
 public:
  std::string text;

  void printIndented(const Statements& statements) {
    ++depth_;
    for (const Statement& statement : statements) print(statement);
    --depth_;
  }

 private:
  void line(const std::string& code, const std::string& position = "") {
    text.append(2 * depth_, ' ').append(code);
    if (!position.empty() && position != position_) text += "  // " + (position_ = position);
    text += '\n';
  }

  void print(const Statement& statement) {
    if (const std::string simple = spellSimple(statement); !simple.empty()) {
      line(simple, statement.position);
    } else if (statement.kind == StatementKind::DoWhile) {
      line("do {");
      printIndented(statement.body);
      line("} while (" + spell(statement.expressions[0]) + ");", statement.position);
    } else if (fitsOneLine(statement)) {
      line(spellHead(statement) + " " + spellSimple(statement.body[0]), statement.position);
    } else {
      printBraced(statement, "");
    }
  }

  static bool fitsOneLine(const Statement& statement) {
    return statement.kind == StatementKind::If && statement.otherwise.empty() && statement.body.size() == 1 &&
           !fallsThrough(statement.body) && !spellSimple(statement.body[0]).empty();
  }

  void printBraced(const Statement& statement, const std::string& lead) {
    line(lead + spellHead(statement) + " {", statement.position);
    printIndented(statement.body);
    if (statement.kind == StatementKind::Case && fallsThrough(statement.body)) line("  break;");
    const Statements& otherwise = statement.otherwise;
    if (otherwise.size() == 1 && otherwise[0].kind == StatementKind::If) return printBraced(otherwise[0], "} else ");
    if (!otherwise.empty()) line("} else {");
    printIndented(otherwise);
    line("}");
  }

  std::size_t depth_ = 0;
  std::string position_;
};

}  // namespace

void append(Statements& statements, Statements more) {
  statements.insert(statements.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

bool fallsThrough(const Statements& statements) {
  if (statements.empty()) return true;
  const Statement& last = statements.back();
  if (last.kind == StatementKind::If) return fallsThrough(last.body) || fallsThrough(last.otherwise);
  return !llvm::is_contained(
      {StatementKind::Goto, StatementKind::Break, StatementKind::Continue, StatementKind::Return}, last.kind);
}

void forEachStatement(const Statement& statement, llvm::function_ref<void(const Statement&)> visit) {
  visit(statement);
  for (const Statement& inner : statement.body) forEachStatement(inner, visit);
  for (const Statement& inner : statement.otherwise) forEachStatement(inner, visit);
}

std::string spellBody(const Statements& statements) {
  BodyPrinter printer;
  printer.printIndented(statements);
  return printer.text;
}

}  // namespace rhizome::translator
