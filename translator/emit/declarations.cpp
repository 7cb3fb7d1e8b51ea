// Finds the innermost statement list that holds all mentions of each variable.
#include "translator/emit/declarations.hpp"

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// The statements that hold a place in the tree, outermost first, each with the list that it is in.
using ScopePath = std::vector<std::pair<const Statements*, const Statement*>>;

class Declarer {
 public:
  Declarer(const Statements& body, const llvm::StringMap<std::string>& types) : types_(types) {
    ScopePath path;
    findHomes(body, path);
    for (const auto& [variable, home] : homes_) declaredAt_[home.back().second].push_back(variable);
  }

  void declare(Statements& statements) {
    Statements result;
    for (Statement& statement : statements) {
      for (const std::string& variable : declaredAt_.lookup(&statement)) {
        if (initializes(statement, variable)) {
          statement.kind = Statement::Kind::Declare;
          statement.text = types_.at(variable);
        } else {
          result.push_back({Statement::Kind::Declare, {{Expression::Form::Variable, variable}}, types_.at(variable)});
        }
      }
      declare(statement.body);
      declare(statement.otherwise);
      result.push_back(std::move(statement));
    }
    statements = std::move(result);
  }

 private:
  static bool initializes(const Statement& statement, const std::string& variable) {
    if (statement.kind != Statement::Kind::Evaluate || !statement.expressions[0].isInfix("=")) return false;
    return statement.expressions[0].operands[0].text == variable;
  }

  void findHomes(const Statements& statements, ScopePath& path) {
    for (const Statement& statement : statements) {
      path.emplace_back(&statements, &statement);
      for (const Expression& expression : statement.expressions)
        forEachVariable(expression, [&](const std::string& variable) { widenHome(variable, path); });
      findHomes(statement.body, path);
      findHomes(statement.otherwise, path);
      path.pop_back();
    }
  }

  /// Shortens the variable's scope path to the part that it shares with this mention.
  void widenHome(const std::string& variable, const ScopePath& mention) {
    ScopePath& home = homes_.try_emplace(variable, mention).first->second;
    std::size_t shared = 0;
    while (shared < std::min(home.size(), mention.size()) && home[shared].first == mention[shared].first) ++shared;
    home.resize(shared);
    // Nothing can be declared between the cases of a switch.
    if (home.back().second->kind == Statement::Kind::Case) home.pop_back();
  }

  const llvm::StringMap<std::string>& types_;
  std::map<std::string, ScopePath> homes_;
  llvm::DenseMap<const Statement*, std::vector<std::string>> declaredAt_;
};

}  // namespace

void declareVariables(Statements& body, const llvm::StringMap<std::string>& types) {
  Declarer(body, types).declare(body);
}

}  // namespace rhizome::translator
