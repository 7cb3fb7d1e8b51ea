// A closure's members, its captures and its lambda's initializers are parallel lists, which must change together.
#include "translator/frontend/closure_editing.hpp"

#include <cstring>

#include "translator/frontend/statements.hpp"

namespace rhizome::translator {

void setSizeWithoutPadding(clang::ASTRecordLayout& layout, clang::CharUnits size);
void forgetLayout(const clang::CXXRecordDecl& record);

/// An explicit instantiation may name private members.
template <auto definitionData, auto dataSize, auto classLayout, auto layoutCache>
struct ClosureInternals {
  friend void setLayoutTraits(const clang::CXXRecordDecl& closure, bool isEmpty, bool isPod) {
    (closure.*definitionData)().Empty = isEmpty;
    (closure.*definitionData)().PlainOldData = isPod;
  }
  friend void setSizeWithoutPadding(clang::ASTRecordLayout& layout, clang::CharUnits size) {
    layout.*dataSize = (layout.*classLayout)->NonVirtualSize = size;
  }
  friend void forgetLayout(const clang::CXXRecordDecl& record) { (record.getASTContext().*layoutCache).erase(&record); }
};
template struct ClosureInternals<&clang::CXXRecordDecl::data, &clang::ASTRecordLayout::DataSize,
                                 &clang::ASTRecordLayout::CXXInfo, &clang::ASTContext::ASTRecordLayouts>;

namespace {

/// An expression does not know what points to it, so its replacement, which must be no larger, takes its place.
template <class Expression>
void overwrite(const Expression& old, const Expression& replacement, std::size_t trailingBytes = 0) {
  std::memcpy(static_cast<void*>(const_cast<Expression*>(&old)), static_cast<const void*>(&replacement),
              sizeof(Expression) + trailingBytes);
}

std::vector<const clang::FunctionDecl*> callOperatorsOf(const clang::CXXRecordDecl& closure) {
  const clang::FunctionTemplateDecl* generic = closure.getDependentLambdaCallOperator();
  if (!generic) return {closure.getLambdaCallOperator()};
  return {generic->spec_begin(), generic->spec_end()};
}

bool makeConstant(const clang::DeclRefExpr& use) {
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(use.getDecl());
  if (!variable || llvm::isa<clang::ParmVarDecl>(variable) || !variable->getInit()) return false;
  const clang::ASTContext& ast = variable->getASTContext();
  const clang::QualType type = variable->getType();
  if (!(type->isReferenceType() || type.isConstant(ast)) || !variable->evaluateValue()) return false;
  overwrite(use,
            *clang::DeclRefExpr::Create(ast, {}, {}, const_cast<clang::VarDecl*>(variable), true, use.getLocation(),
                                        use.getType(), use.getValueKind(), nullptr, nullptr, clang::NOUR_Constant));
  return true;
}

bool removeUses(const clang::CXXRecordDecl& closure, const clang::LambdaCapture& capture) {
  bool isRemoved = capture.isImplicit();
  for (const clang::FunctionDecl* call : callOperatorsOf(closure)) {
    forEachStatement(*call, [&](const clang::Stmt& node) {
      const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(&node);
      if (capture.capturesThis())
        isRemoved &= !llvm::isa<clang::CXXThisExpr>(node);
      else if (use && use->getDecl() == capture.getCapturedVar() && !use->isNonOdrUse())
        isRemoved &= makeConstant(*use);
    });
  }
  return isRemoved;
}

void setFields(clang::CXXRecordDecl& closure, llvm::ArrayRef<clang::FieldDecl*> fields) {
  clang::ASTContext& ast = closure.getASTContext();
  const bool isEmpty = closure.isEmpty();
  const bool isPod = closure.isPOD();
  for (clang::FieldDecl* field : llvm::to_vector(closure.fields())) closure.removeDecl(field);
  for (clang::FieldDecl* field : fields) closure.addHiddenDecl(field);
  // Members remember their indices. Asking a new one for its own has them all counted again.
  auto* probe =
      clang::FieldDecl::Create(ast, &closure, {}, {}, nullptr, ast.CharTy, nullptr, nullptr, false, clang::ICIS_NoInit);
  probe->setAccess(clang::AS_private);
  closure.addHiddenDecl(probe);
  static_cast<void>(probe->getFieldIndex());
  closure.removeDecl(probe);
  setLayoutTraits(closure, isEmpty, isPod);
  forgetLayout(closure);
}

/// Copy and move constructors join neighbouring initializers into one `memcpy`, so those must be in order too.
void orderInitializers(clang::CXXConstructorDecl& constructor, llvm::ArrayRef<clang::FieldDecl*> fields) {
  std::vector<clang::CXXCtorInitializer*> ordered;
  for (const clang::FieldDecl* field : fields)
    llvm::copy_if(constructor.inits(), std::back_inserter(ordered),
                  [&](const clang::CXXCtorInitializer* initializer) { return initializer->getMember() == field; });
  llvm::copy(ordered, constructor.init_begin());
  constructor.setNumCtorInitializers(ordered.size());
}

}  // namespace

bool keepCaptures(const clang::LambdaExpr& lambda, llvm::ArrayRef<unsigned> kept) {
  clang::CXXRecordDecl& closure = *lambda.getLambdaClass();
  for (const auto& [index, capture] : llvm::enumerate(closure.captures()))
    if (!llvm::is_contained(kept, index) && !removeUses(closure, capture)) return false;

  std::vector<clang::FieldDecl*> fields;
  std::vector<clang::LambdaCapture> captures;
  std::vector<clang::Expr*> initializers;
  for (const unsigned index : kept) {
    fields.push_back(*std::next(closure.field_begin(), index));
    captures.push_back(*closure.getCapture(index));
    initializers.push_back(lambda.capture_init_begin()[index]);
  }
  setFields(closure, fields);
  for (clang::CXXConstructorDecl* constructor : closure.ctors()) orderInitializers(*constructor, fields);
  // `setCaptures` changes the count, but the closure goes on reading its first list.
  llvm::copy(captures, const_cast<clang::LambdaCapture*>(closure.captures_begin()));
  closure.setCaptures(closure.getASTContext(), captures);
  const clang::LambdaExpr* replacement = clang::LambdaExpr::Create(
      closure.getASTContext(), &closure, lambda.getIntroducerRange(), lambda.getCaptureDefault(),
      lambda.getCaptureDefaultLoc(), lambda.hasExplicitParameters(), lambda.hasExplicitResultType(), initializers,
      lambda.getEndLoc(), false);
  overwrite(lambda, *replacement, (initializers.size() + 1) * sizeof(void*));  // The initializers, and the body.
  return true;
}

void setDataSize(const clang::CXXRecordDecl& closure, std::uint64_t bytes) {
  setSizeWithoutPadding(const_cast<clang::ASTRecordLayout&>(closure.getASTContext().getASTRecordLayout(&closure)),
                        clang::CharUnits::fromQuantity(static_cast<std::int64_t>(bytes)));
}

void forgetValue(const clang::VarDecl& variable) {
  clang::EvaluatedStmt& evaluation = *variable.getEvaluatedStmt();
  evaluation.WasEvaluated = false;
  evaluation.Evaluated = clang::APValue();
}

}  // namespace rhizome::translator
