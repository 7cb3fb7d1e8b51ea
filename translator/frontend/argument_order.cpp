// Summarises which variables each function changes, and compares the summaries of a call's arguments.
#include "translator/frontend/argument_order.hpp"

#include "translator/frontend/declarations.hpp"

namespace rhizome::translator {
namespace {

/// Visits what running `code` evaluates, which leaves out the bodies of its lambdas.
void forEachEvaluated(const clang::Stmt& code, llvm::function_ref<void(const clang::Stmt&)> visit) {
  for (llvm::SmallVector<const clang::Stmt*> pending{&code}; !pending.empty();) {
    const clang::Stmt* node = pending.pop_back_val();
    if (!node || llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(node)) continue;
    visit(*node);
    if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(node))
      llvm::append_range(pending, lambda->capture_inits());
    else
      llvm::append_range(pending, node->children());
  }
}

/// The arguments whose order the language leaves open. Braces fix it, and so do some operators.
llvm::ArrayRef<const clang::Expr*> unorderedArguments(const clang::Stmt& node) {
  if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(&node)) {
    if (construction->isListInitialization()) return {};
    return {construction->getArgs(), construction->getNumArgs()};
  }
  const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
  if (!call) return {};
  const llvm::ArrayRef<const clang::Expr*> arguments(call->getArgs(), call->getNumArgs());
  const auto* operation = llvm::dyn_cast<clang::CXXOperatorCallExpr>(call);
  if (!operation) return arguments;
  if (operation->getOperator() == clang::OO_Call) return arguments.drop_front();
  constexpr std::array ordered{clang::OO_LessLess, clang::OO_GreaterGreater, clang::OO_Subscript, clang::OO_AmpAmp,
                               clang::OO_PipePipe, clang::OO_Comma,          clang::OO_ArrowStar};
  if (operation->isAssignmentOp() || llvm::is_contained(ordered, operation->getOperator())) return {};
  return arguments;
}

const clang::Expr* assignedBy(const clang::Stmt& node) {
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&node); binary && binary->isAssignmentOp())
    return binary->getLHS();
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&node);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

}  // namespace

std::vector<std::string> ArgumentOrder::warningsFor(const clang::FunctionDecl& function) {
  std::vector<std::string> warnings;
  const clang::ASTContext& ast = function.getASTContext();
  const auto check = [&](const clang::Stmt& node) {
    const std::optional<Place> place = changedTwice(unorderedArguments(node), ast);
    if (!place) return;
    const clang::ValueDecl* named = place->root || place->steps.empty() ? place->root : place->steps.front().first;
    warnings.push_back(llvm::formatv(
        "{0}: warning: two arguments change '{1}', and a device evaluates them in another order than g++; "
        "compute them in separate statements",
        positionOf(node.getBeginLoc(), ast), named ? named->getNameAsString() : "*this"));
  };
  if (const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(function.getDefinition()))
    for (const clang::CXXCtorInitializer* initializer : constructor->inits())
      forEachEvaluated(*initializer->getInit(), check);
  if (const clang::Stmt* body = function.getBody()) forEachEvaluated(*body, check);
  return warnings;
}

/// The variable or part of one that `expression` names. A pointer and its pointee count as one place.
std::optional<ArgumentOrder::Place> ArgumentOrder::placeOf(const clang::Expr& expression,
                                                           const clang::ASTContext& ast) {
  const clang::Expr* bare = expression.IgnoreParenCasts();
  const auto partOf = [&](const clang::Expr& whole, const clang::ValueDecl* member, const clang::Expr* index) {
    llvm::FoldingSetNodeID spelling;
    if (index) index->Profile(spelling, ast, true);
    std::optional<Place> place = placeOf(whole, ast);
    if (place) place->steps.emplace_back(member, spelling.ComputeHash());
    return place;
  };
  if (llvm::isa<clang::CXXThisExpr>(bare)) return Place{};
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(bare)) return Place{name->getDecl(), {}};
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(bare))
    return partOf(*member->getBase(), member->getMemberDecl(), nullptr);
  if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(bare))
    return partOf(*element->getBase(), nullptr, element->getIdx());
  if (const auto* call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(bare))
    if (call->getOperator() == clang::OO_Subscript && call->getNumArgs() == 2)
      return partOf(*call->getArg(0), nullptr, call->getArg(1));
  const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(bare);
  if (unary && (unary->getOpcode() == clang::UO_Deref || unary->getOpcode() == clang::UO_AddrOf))
    return placeOf(*unary->getSubExpr(), ast);
  return std::nullopt;
}

void ArgumentOrder::addChanges(const clang::Stmt& code, const clang::ASTContext& ast, Places& changed) {
  forEachEvaluated(code, [&](const clang::Stmt& node) {
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&node)) addChangesOfCall(*call, ast, changed);
    if (const clang::Expr* target = assignedBy(node))
      if (const std::optional<Place> place = placeOf(*target, ast)) changed.insert(*place);
  });
}

void ArgumentOrder::addChangesOfCall(const clang::CallExpr& call, const clang::ASTContext& ast, Places& changed) {
  const clang::FunctionDecl* callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
  if (!callee || !callee->getBody()) return;
  llvm::ArrayRef<const clang::Expr*> arguments(call.getArgs(), call.getNumArgs());
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(callee);
  const clang::Expr* object = nullptr;
  if (const auto* memberCall = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call)) {
    object = memberCall->getImplicitObjectArgument();
  } else if (method && llvm::isa<clang::CXXOperatorCallExpr>(call)) {
    if (!method->getParent()->isLambda()) object = arguments.front();  // A lambda's `this` is that of its surroundings.
    arguments = arguments.drop_front();
  }

  for (const Place& inner : changesSeenByCallers(*callee)) {
    const clang::Expr* passed = inner.root ? nullptr : object;
    for (const auto& [parameter, argument] : llvm::zip(callee->parameters(), arguments))
      if (parameter == inner.root) passed = argument;
    std::optional<Place> outer = passed ? placeOf(*passed, ast) : Place{inner.root, {}};
    if (!outer) continue;
    llvm::append_range(outer->steps, inner.steps);
    changed.insert(*outer);
  }
}

const ArgumentOrder::Places& ArgumentOrder::changesSeenByCallers(const clang::FunctionDecl& function) {
  const auto [summary, isNew] = summaries_.try_emplace(&function);  // A recursive call finds it empty.
  if (!isNew) return summary->second;
  Places changed;
  addChanges(*function.getBody(), function.getASTContext(), changed);
  std::erase_if(changed, [&](const Place& place) {
    // Which element a subscript names depends on the call.
    if (llvm::is_contained(llvm::make_first_range(place.steps), nullptr)) return true;
    const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(place.root);
    if (!variable || !variable->hasLocalStorage() || variable->getDeclContext() != &function) return false;
    const clang::QualType type = variable->getType();
    const bool leadsOutside = type->isReferenceType() || (type->isPointerType() && !place.steps.empty());
    return !llvm::isa<clang::ParmVarDecl>(variable) || !leadsOutside;
  });
  return summary->second = std::move(changed);
}

std::optional<ArgumentOrder::Place> ArgumentOrder::changedTwice(llvm::ArrayRef<const clang::Expr*> arguments,
                                                                const clang::ASTContext& ast) {
  const auto hasEffects = [&](const clang::Expr* argument) { return argument->HasSideEffects(ast); };
  if (llvm::count_if(arguments, hasEffects) < 2) return std::nullopt;
  Places earlier;
  for (const clang::Expr* argument : arguments) {
    Places changed;
    addChanges(*argument, ast, changed);
    for (const Place& place : changed)
      if (!earlier.insert(place).second) return place;
  }
  return std::nullopt;
}

}  // namespace rhizome::translator
