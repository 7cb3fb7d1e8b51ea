// Warns of calls such as `f(next(), next())`. g++ evaluates arguments from the right and Clang from the left, so they
// would mean one thing on the host and another on a device.
#pragma once

#include <map>
#include <set>

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

class ArgumentOrder {
 public:
  /// A compiler-style warning for each call in `function` of which two arguments change one object.
  std::vector<std::string> warningsFor(const clang::FunctionDecl& function);

 private:
  /// A variable, or null for `*this`, and then the members and subscripts that lead to a part of it.
  struct Place {
    const clang::ValueDecl* root = nullptr;
    std::vector<std::pair<const clang::ValueDecl*, unsigned>> steps;  ///< A member, or null and an index's hash.

    auto operator<=>(const Place&) const = default;
  };
  using Places = std::set<Place>;

  static std::optional<Place> placeOf(const clang::Expr& expression, const clang::ASTContext& ast);
  void addChanges(const clang::Stmt& code, const clang::ASTContext& ast, Places& changed);
  void addChangesOfCall(const clang::CallExpr& call, const clang::ASTContext& ast, Places& changed);
  const Places& changesSeenByCallers(const clang::FunctionDecl& function);
  std::optional<Place> changedTwice(llvm::ArrayRef<const clang::Expr*> arguments, const clang::ASTContext& ast);

  std::map<const clang::FunctionDecl*, Places> summaries_;
};

}  // namespace rhizome::translator
