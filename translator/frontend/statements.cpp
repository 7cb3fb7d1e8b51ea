// An iterative walk, since expressions can nest deeply.
#include "translator/frontend/statements.hpp"

namespace rhizome::translator {
namespace {

void walk(llvm::SmallVector<const clang::Stmt*> pending, llvm::function_ref<void(const clang::Stmt&)> visit) {
  while (!pending.empty()) {
    const clang::Stmt* node = pending.pop_back_val();
    if (!node) continue;
    visit(*node);
    if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(node))
      llvm::append_range(pending, lambda->capture_inits());
    else if (const auto* argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(node))
      pending.push_back(argument->getExpr());
    else if (const auto* initializer = llvm::dyn_cast<clang::CXXDefaultInitExpr>(node))
      pending.push_back(initializer->getExpr());
    else if (const auto* opaque = llvm::dyn_cast<clang::OpaqueValueExpr>(node))
      pending.push_back(opaque->getSourceExpr());
    else
      llvm::append_range(pending, node->children());
  }
}

}  // namespace

void forEachStatement(const clang::FunctionDecl& definition, llvm::function_ref<void(const clang::Stmt&)> visit) {
  llvm::SmallVector<const clang::Stmt*> pending;
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&definition))
    for (const clang::CXXCtorInitializer* initializer : constructor->inits()) pending.push_back(initializer->getInit());
  pending.push_back(definition.getBody());
  walk(std::move(pending), visit);
}

void forEachStatement(const clang::Expr& initializer, llvm::function_ref<void(const clang::Stmt&)> visit) {
  walk({&initializer}, visit);
}

}  // namespace rhizome::translator
