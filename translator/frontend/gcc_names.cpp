// Renumbers lambdas and locals before Clang mangles them.
#include "translator/frontend/gcc_names.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/frontend/statements.hpp"

namespace rhizome::translator {
namespace {

/// Numbers the lambdas of one function or initializer, in the order in which they are shown.
class LambdaCounter {
 public:
  /// Before version 18 of its ABI, g++ counted all the lambdas of a scope together, whatever their parameters.
  explicit LambdaCounter(int abiVersion) : bySignature_(abiVersion >= 18) {}

  void number(clang::CXXRecordDecl& lambda, clang::Decl* initialized) {
    clang::CXXRecordDecl::LambdaNumbering numbering = lambda.getLambdaNumbering();
    if (numbering.ManglingNumber == 0) {
      numbering.HasKnownInternalLinkage = true;
      numbering.ContextDecl = initialized;
    }
    numbering.ManglingNumber = ++counts_[bySignature_ ? signatureOf(lambda) : nullptr];
    lambda.setLambdaNumbering(numbering);
  }

  void numberWithin(clang::Stmt* initializer, clang::VarDecl& variable) {
    if (auto* lambda = llvm::dyn_cast_or_null<clang::LambdaExpr>(initializer))
      number(*lambda->getLambdaClass(), &variable);
    else if (initializer)
      for (clang::Stmt* child : initializer->children()) numberWithin(child, variable);
  }

 private:
  static const clang::Type* signatureOf(const clang::CXXRecordDecl& lambda) {
    const clang::ASTContext& ast = lambda.getASTContext();
    const auto* call = lambda.getLambdaCallOperator()->getType()->castAs<clang::FunctionProtoType>();
    return ast.getFunctionType(ast.VoidTy, call->getParamTypes(), {}).getCanonicalType().getTypePtr();
  }

  bool bySignature_;
  llvm::DenseMap<const clang::Type*, unsigned> counts_;
};

/// The operands of an expression in a template, in the order in which g++ instantiates them. Empty if Clang's is the
/// same.
std::vector<const clang::Expr*> operandsInGccOrder(const clang::Stmt& node) {
  std::vector<const clang::Expr*> operands;
  if (const auto* fold = llvm::dyn_cast<clang::CXXFoldExpr>(&node)) {
    operands = {fold->getPattern(), fold->getInit()};
  } else if (const auto* creation = llvm::dyn_cast<clang::CXXNewExpr>(&node)) {
    llvm::append_range(operands, creation->placement_arguments());
    llvm::append_range(operands, std::array{creation->getInitializer(), creation->getArraySize().value_or(nullptr)});
  }
  std::erase(operands, nullptr);
  return operands;
}

/// Both compilers number lambdas as they make them. In a template, that is not always from left to right.
std::vector<clang::CXXRecordDecl*> lambdasInGccOrder(const clang::FunctionDecl& function) {
  std::vector<clang::CXXRecordDecl*> lambdas;
  for (clang::Decl* member : function.decls())
    if (auto* lambda = llvm::dyn_cast<clang::CXXRecordDecl>(member); lambda && lambda->isLambda())
      lambdas.push_back(lambda);
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  if (lambdas.size() < 2 || !pattern) return lambdas;

  std::vector<clang::CXXRecordDecl*> leftToRight;  // The walk goes from the right.
  forEachStatement(function, [&](const clang::Stmt& node) {
    if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(&node)) leftToRight.push_back(lambda->getLambdaClass());
  });
  std::ranges::reverse(leftToRight);
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  forEachStatement(*pattern, [&](const clang::Stmt& node) {
    llvm::SetVector<clang::CXXRecordDecl*> ordered;
    for (const clang::Expr* operand : operandsInGccOrder(node))
      for (clang::CXXRecordDecl* lambda : leftToRight)
        if (llvm::is_contained(lambdas, lambda) && operand->getSourceRange().isValid() &&
            sources.isPointWithin(lambda->getLocation(), operand->getBeginLoc(), operand->getEndLoc()))
          ordered.insert(lambda);
    const auto* next = ordered.begin();
    for (clang::CXXRecordDecl*& lambda : lambdas)
      if (ordered.contains(lambda)) lambda = *next++;
  });
  return lambdas;
}

void numberLambdasOf(clang::Decl& owner, int abiVersion) {
  LambdaCounter counter(abiVersion);
  if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(&owner)) {
    for (clang::CXXRecordDecl* lambda : lambdasInGccOrder(*function)) counter.number(*lambda, nullptr);
  } else if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&owner); variable && variable->isFileVarDecl()) {
    counter.numberWithin(variable->getInit(), *variable);
  }
}

/// Locals of the same name are numbered: by Clang in the order in which it mangles them, and by g++ in source order.
void mangleLocalsInOrder(const clang::FunctionDecl& function, clang::CodeGenerator& generator) {
  clang::ASTContext& ast = function.getASTContext();
  for (const clang::Decl* member : function.decls()) {
    if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(member); variable && variable->isStaticLocal())
      generator.GetMangledName(variable);
    else if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(member); tag && tag->getIdentifier())
      mangledType(ast.getTagDeclType(tag), ast, generator);
  }
}

}  // namespace

void adoptGccNames(llvm::ArrayRef<clang::Decl*> declarations, int abiVersion, clang::CodeGenerator& generator) {
  for (clang::Decl* declaration : declarations) numberLambdasOf(*declaration, abiVersion);
  for (const clang::Decl* declaration : declarations)
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration))
      mangleLocalsInOrder(*function, generator);
}

void markLocalTypeNames(llvm::Module& module) {
  for (llvm::GlobalVariable& name : llvm::make_early_inc_range(module.globals())) {
    if (!name.hasLocalLinkage() || !name.getName().starts_with("_ZTS")) continue;
    llvm::Constant* text =
        llvm::ConstantDataArray::getString(module.getContext(), "*" + name.getName().substr(4).str());
    auto* marked = new llvm::GlobalVariable(module, text->getType(), true, name.getLinkage(), text, "", &name);
    marked->takeName(&name);
    name.replaceAllUsesWith(marked);
    name.eraseFromParent();
  }
}

}  // namespace rhizome::translator
