// Gives the trait's instance a `value` of its own, which hides the one that it inherits.
#include "translator/frontend/target_storage.hpp"

#include "format/types.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {

void TargetStorage::add(const clang::CXXRecordDecl& record) {
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (!instance || !instance->isInStdNamespace() || instance->getName() != libstdcxx::inlineTargetTrait) return;
  const unsigned number = numbers_.size();
  numbers_.try_emplace(instance->getTemplateArgs()[0].getAsType().getCanonicalType(), number);
  const auto answer = answers_.find(number);
  if (answer == answers_.end() || instance->isExplicitSpecialization()) return;

  clang::ASTContext& ast = record.getASTContext();
  clang::CXXRecordDecl* const trait = record.getDefinition();
  const clang::SourceLocation where = record.getLocation();
  const clang::QualType type = ast.BoolTy.withConst();
  auto* value = clang::VarDecl::Create(ast, trait, where, where, &ast.Idents.get("value"), type,
                                       ast.getTrivialTypeSourceInfo(type), clang::SC_Static);
  value->setAccess(clang::AS_public);
  value->setConstexpr(true);
  value->setImplicitlyInline();
  value->setInit(clang::CXXBoolLiteralExpr::Create(ast, answer->second, ast.BoolTy, where));
  trait->addDecl(value);
  llvm::SmallVector<clang::PartialDiagnosticAt> notes;
  value->checkForConstantInitialization(notes);
}

unsigned TargetStorage::numberOf(clang::QualType target) const {
  const auto found = numbers_.find(target.getCanonicalType());
  return found == numbers_.end() ? format::none : found->second;
}

}  // namespace rhizome::translator
