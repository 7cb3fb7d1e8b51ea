// The mark is an annotation.
#include "translator/frontend/transients.hpp"

#include "translator/frontend/declarations.hpp"

namespace rhizome::translator {
namespace {

bool ownsIncompleteClass(clang::QualType type, llvm::SmallPtrSetImpl<const clang::CXXRecordDecl*>& seen) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !seen.insert(record).second) return false;
  const auto owns = [&](clang::QualType part) { return ownsIncompleteClass(part, seen); };
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  if (instance && !llvm::is_contained({"std::shared_ptr", "std::weak_ptr"}, libraryNameOf(*record)))
    for (const clang::TemplateArgument& argument : instance->getTemplateArgs().asArray())
      if (argument.getKind() == clang::TemplateArgument::Type && owns(argument.getAsType())) return true;
  if (!record->hasDefinition()) return !instance;
  if (!instance && record->hasUserDeclaredDestructor() && record->getDestructor()->isUserProvided()) return false;
  return llvm::any_of(record->bases(), [&](const clang::CXXBaseSpecifier& base) { return owns(base.getType()); }) ||
         llvm::any_of(record->fields(), [&](const clang::FieldDecl* member) { return owns(member->getType()); });
}

/// Constructing such a member could overwrite its neighbour.
void refuseOverlap(const clang::FieldDecl& member, clang::DiagnosticsEngine& diagnostics) {
  if (!member.hasAttr<clang::NoUniqueAddressAttr>()) return;
  diagnostics.Report(member.getLocation(),
                     diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                 "transient member %0 cannot have [[no_unique_address]]"))
      << &member;
}

}  // namespace

bool ownsIncompleteClass(clang::QualType type) {
  llvm::SmallPtrSet<const clang::CXXRecordDecl*, 16> seen;
  return ownsIncompleteClass(type, seen);
}

bool isTransient(const clang::FieldDecl& member) {
  return llvm::any_of(member.specific_attrs<clang::AnnotateAttr>(),
                      [](const clang::AnnotateAttr* mark) { return mark->getAnnotation() == "rhizome.transient"; });
}

std::vector<HostFunction> instantiateLifetimeManagers(clang::Sema& sema,
                                                      const std::vector<const clang::CXXRecordDecl*>& classes) {
  clang::ASTContext& ast = sema.getASTContext();
  const auto* library = lookUp<clang::NamespaceDecl>(ast.getTranslationUnitDecl(), "rhizome");
  auto* manage = lookUp<clang::FunctionTemplateDecl>(lookUp<clang::NamespaceDecl>(library, "detail"), "manageLifetime");
  std::vector<HostFunction> managers;
  if (!manage) return managers;

  llvm::DenseSet<clang::QualType> types;
  for (std::size_t next = 0; next < classes.size();) {
    const clang::CXXRecordDecl* record = classes[next++];
    if (record->isInvalidDecl()) continue;
    for (const clang::FieldDecl* member : record->fields()) {
      if (!isTransient(*member)) continue;
      refuseOverlap(*member, sema.getDiagnostics());
      const clang::QualType type = ast.getUnqualifiedArrayType(member->getType().getCanonicalType()).getCanonicalType();
      if (type->isReferenceType() || type->isIncompleteType() || !types.insert(type).second ||
          ownsIncompleteClass(type))
        continue;
      if (const clang::FunctionDecl* function = instantiateFor(type, *manage, member->getLocation(), sema))
        managers.push_back({type, function, &format::Type::lifetime});
    }
  }
  return managers;
}

}  // namespace rhizome::translator
