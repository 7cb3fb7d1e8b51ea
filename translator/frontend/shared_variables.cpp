// `RHIZOME_SHARED` expands to an annotated `thread_local`, which is found here among the module's variables.
#include "translator/frontend/shared_variables.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

bool isMarkedShared(const clang::VarDecl& variable) {
  return llvm::any_of(variable.specific_attrs<clang::AnnotateAttr>(),
                      [](const clang::AnnotateAttr* mark) { return mark->getAnnotation() == "rhizome.shared"; });
}

/// A constructor call that Clang adds by itself has no brackets.
bool hasWrittenInitializer(const clang::VarDecl& variable) {
  const auto* construction = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(variable.getInit());
  return variable.hasInit() &&
         (!construction || construction->getNumArgs() > 0 || construction->getParenOrBraceRange().isValid());
}

/// Whether an object of `type` can be assigned to without having been constructed.
bool needsNoConstruction(clang::QualType type, const clang::ASTContext& ast) {
  const clang::CXXRecordDecl* record = ast.getBaseElementType(type)->getAsCXXRecordDecl();
  if (!record || record->isTrivial() || libraryNameOf(*record) == "std::atomic") return true;
  const auto isPlainBase = [&](const clang::CXXBaseSpecifier& base) {
    return needsNoConstruction(base.getType(), ast);
  };
  const auto isPlainField = [&](const clang::FieldDecl* field) { return needsNoConstruction(field->getType(), ast); };
  if (record->isTriviallyCopyable() && libraryNameOf(*record).starts_with("rhizome::")) return true;
  return record->isAggregate() && record->hasTrivialDestructor() && !record->hasInClassInitializer() &&
         llvm::all_of(record->bases(), isPlainBase) && llvm::all_of(record->fields(), isPlainField);
}

/// Empty if nothing is wrong.
llvm::StringRef misuseOf(const clang::VarDecl& variable) {
  if (!variable.isLocalVarDecl()) return "must be declared inside a function";
  if (hasWrittenInitializer(variable)) return "cannot have an initializer; let one item assign to it, before a barrier";
  if (!needsNoConstruction(variable.getType(), variable.getASTContext()))
    return "must be of a trivial type or a std::atomic, since no constructor runs";
  return "";
}

}  // namespace

void markSharedVariables(clang::CodeGenerator& generator) {
  for (llvm::GlobalVariable& variable : generator.GetModule()->globals()) {
    if (!variable.isThreadLocal()) continue;
    const auto* written = llvm::dyn_cast_or_null<clang::VarDecl>(generator.GetDeclForMangledName(variable.getName()));
    if (!written || !isMarkedShared(*written)) continue;
    variable.addAttribute(sharedAttribute);
    clang::DiagnosticsEngine& diagnostics = written->getASTContext().getDiagnostics();
    if (const llvm::StringRef misuse = misuseOf(*written); !misuse.empty())
      diagnostics.Report(written->getLocation(),
                         diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "shared variable %0 %1"))
          << written << misuse;
  }
}

}  // namespace rhizome::translator
