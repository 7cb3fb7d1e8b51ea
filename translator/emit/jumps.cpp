// Walks each statement list backwards, knowing which labels can be reached without a `goto`.
#include "translator/emit/jumps.hpp"

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// Deeper than this, an `if` is flattened even at the price of a `goto`. Compilers limit nesting, as readers do.
constexpr std::size_t deepestNesting = 6;

using Labels = std::vector<std::string>;

/// The labels that falling through, `break` and `continue` would each lead to.
struct Exits {
  Labels byFalling;
  Labels byBreak;
  Labels byContinue;
};

std::size_t countStatements(const Statements& statements) {
  std::size_t count = 0;
  for (const Statement& statement : statements) forEachStatement(statement, [&](const Statement&) { ++count; });
  return count;
}

std::size_t nestingOfIfs(const Statements& statements) {
  std::size_t deepest = 0;
  for (const Statement& statement : statements) {
    if (statement.kind != Statement::Kind::If) continue;
    const bool isChain = statement.otherwise.size() == 1;
    deepest = std::max({deepest, 1 + nestingOfIfs(statement.body), !isChain + nestingOfIfs(statement.otherwise)});
  }
  return deepest;
}

Statement jumpTo(const std::string& label, const Exits& exits) {
  if (llvm::is_contained(exits.byBreak, label)) return {.kind = Statement::Kind::Break};
  if (llvm::is_contained(exits.byContinue, label)) return {.kind = Statement::Kind::Continue};
  return {.kind = Statement::Kind::Goto, .text = label};
}

void swapArms(Statement& choice) {
  choice.expressions[0] = negated(std::move(choice.expressions[0]));
  std::swap(choice.body, choice.otherwise);
}

/// If one arm of the `if` always jumps away, makes it the only arm. Returns the other, which then follows the `if`.
Statements shapeIf(Statement& choice, const Exits& exits) {
  const bool elseIsShorter = countStatements(choice.otherwise) < countStatements(choice.body);
  Statements& shorter = elseIsShorter ? choice.otherwise : choice.body;
  const Statements& longer = elseIsShorter ? choice.body : choice.otherwise;
  if (fallsThrough(shorter) && !exits.byFalling.empty() && nestingOfIfs(longer) >= deepestNesting)
    shorter.push_back(jumpTo(exits.byFalling.back(), exits));

  const bool thenLeaves = !fallsThrough(choice.body);
  const bool elseLeaves = !fallsThrough(choice.otherwise);
  if (elseLeaves ? !thenLeaves || elseIsShorter : choice.body.empty()) swapArms(choice);
  return thenLeaves || elseLeaves ? std::exchange(choice.otherwise, {}) : Statements();
}

void resolveJumps(Statements& statements, Exits exits);

/// Returns what takes the place of `statement`.
Statements resolveJumpsIn(Statement statement, const Exits& exits) {
  Statements after;
  switch (statement.kind) {
    case Statement::Kind::Goto:
      if (llvm::is_contained(exits.byFalling, statement.text)) return {};
      return {jumpTo(statement.text, exits)};
    case Statement::Kind::While:
      resolveJumps(statement.body, {{}, exits.byFalling, {statement.body.back().text}});
      break;
    case Statement::Kind::Switch:
      for (Statement& branch : statement.body)
        resolveJumps(branch.body, {exits.byFalling, exits.byFalling, exits.byContinue});
      if (statement.body.back().body.empty()) statement.body.pop_back();
      break;
    case Statement::Kind::If:
      resolveJumps(statement.body, exits);
      resolveJumps(statement.otherwise, exits);
      after = shapeIf(statement, exits);
      break;
    default: break;
  }
  after.insert(after.begin(), std::move(statement));
  return after;
}

void resolveJumps(Statements& statements, Exits exits) {
  std::vector<Statements> backwards;
  for (Statement& statement : llvm::reverse(statements)) {
    const bool isLabel = statement.kind == Statement::Kind::Label;
    if (isLabel) exits.byFalling.push_back(statement.text);
    backwards.push_back(resolveJumpsIn(std::move(statement), exits));
    if (!isLabel && !backwards.back().empty()) exits.byFalling.clear();
  }
  statements.clear();
  for (Statements& piece : llvm::reverse(backwards)) append(statements, std::move(piece));
}

void dropLabelsExcept(Statements& statements, const llvm::StringSet<>& used) {
  std::erase_if(statements, [&](const Statement& statement) {
    return statement.kind == Statement::Kind::Label && !used.contains(statement.text);
  });
  for (Statement& statement : statements) {
    dropLabelsExcept(statement.body, used);
    dropLabelsExcept(statement.otherwise, used);
  }
}

}  // namespace

void tidyJumps(Statements& body) {
  resolveJumps(body, {});
  llvm::StringSet<> used;
  for (const Statement& outer : body)
    forEachStatement(outer, [&](const Statement& statement) {
      if (statement.kind == Statement::Kind::Goto) used.insert(statement.text);
    });
  dropLabelsExcept(body, used);
}

}  // namespace rhizome::translator
