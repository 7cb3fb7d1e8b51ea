// Pattern matching on the statement tree.
#include "translator/emit/loops.hpp"

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// How many `break`s or `continue`s in `body` belong to the loop around it.
std::size_t countJumps(const Statements& body, Statement::Kind jump) {
  std::size_t count = 0;
  for (const Statement& statement : body) {
    count += statement.kind == jump;
    if (statement.isLoop() || (jump == Statement::Kind::Break && statement.kind == Statement::Kind::Switch)) continue;
    count += countJumps(statement.body, jump) + countJumps(statement.otherwise, jump);
  }
  return count;
}

/// Whether `test` can become the condition of `loop`: it leaves, and what else it does may follow the loop.
bool canBeCondition(const Statement& test, const Statement& loop) {
  if (test.kind != Statement::Kind::If || !test.otherwise.empty() || test.body.empty()) return false;
  const Statement::Kind last = test.body.back().kind;
  if (last == Statement::Kind::Break && test.body.size() == 1) return true;
  const bool isPlain = llvm::all_of(llvm::drop_end(test.body), [](const Statement& statement) {
    return statement.kind == Statement::Kind::Evaluate;
  });
  const bool breaks = last == Statement::Kind::Break;
  return isPlain && (breaks || last == Statement::Kind::Return) &&
         countJumps(loop.body, Statement::Kind::Break) == (breaks ? 1 : 0);
}

/// Returns the statements that must now follow the loop.
Statements takeCondition(Statement& loop) {
  if (loop.body.empty()) return {};
  auto test = loop.body.end() - 1;
  if (canBeCondition(*test, loop) && countJumps(loop.body, Statement::Kind::Continue) == 0) {
    loop.kind = Statement::Kind::DoWhile;
  } else if (test = loop.body.begin(); !canBeCondition(*test, loop)) {
    return {};
  }
  loop.expressions = {negated(std::move(test->expressions[0]))};
  loop.position = test->position;
  Statements after = std::move(test->body);
  if (after.back().kind == Statement::Kind::Break) after.pop_back();
  loop.body.erase(test);
  return after;
}

bool isMentionedIn(llvm::ArrayRef<Statement> statements, const std::string& variable) {
  bool found = false;
  for (const Statement& outer : statements)
    forEachStatement(outer, [&](const Statement& statement) {
      for (const Expression& expression : statement.expressions) found |= mentions(expression, variable);
    });
  return found;
}

/// Whether `statements` start with the declaration of a counter and the loop that steps it.
bool startsCountedLoop(llvm::ArrayRef<Statement> statements) {
  const Statement& start = statements[0];
  const Statement& loop = statements[1];
  if (start.kind != Statement::Kind::Declare || !start.expressions[0].isInfix("=")) return false;
  if (loop.kind != Statement::Kind::While || loop.body.empty() || loop.body.back().kind != Statement::Kind::Evaluate)
    return false;
  const Expression& counter = start.expressions[0].operands[0];
  const Expression& step = loop.body.back().expressions[0];
  const bool assigns = step.form == Expression::Form::Prefix || step.form == Expression::Form::Infix;
  const bool readsInnerVariable = llvm::any_of(loop.body, [&](const Statement& statement) {
    if (statement.kind != Statement::Kind::Declare) return false;
    const Expression& declared = statement.expressions[0];
    return mentions(step, (declared.operands.empty() ? declared : declared.operands[0]).text);
  });
  return assigns && step.operands[0] == counter && !readsInnerVariable &&
         countJumps(loop.body, Statement::Kind::Continue) == 0 &&
         !isMentionedIn(statements.drop_front(2), counter.text);
}

}  // namespace

void findLoopConditions(Statements& statements) {
  for (Statement& statement : std::exchange(statements, {})) {
    findLoopConditions(statement.body);
    findLoopConditions(statement.otherwise);
    Statements after = statement.isLoop() ? takeCondition(statement) : Statements();
    statements.push_back(std::move(statement));
    append(statements, std::move(after));
  }
}

void findLoopCounters(Statements& statements) {
  for (std::size_t index = 0; index < statements.size(); ++index) {
    if (index + 1 < statements.size() && startsCountedLoop(llvm::ArrayRef(statements).drop_front(index))) {
      Statement& loop = statements[index + 1];
      loop.kind = Statement::Kind::For;
      loop.text = statements[index].text;
      loop.expressions.insert(loop.expressions.begin(),
                              {statements[index].expressions[0], loop.body.back().expressions[0]});
      loop.body.pop_back();
      statements.erase(statements.begin() + static_cast<std::ptrdiff_t>(index));
    }
    findLoopCounters(statements[index].body);
    findLoopCounters(statements[index].otherwise);
  }
}

}  // namespace rhizome::translator
