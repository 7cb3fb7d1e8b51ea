// Asks Clang's template deduction which classes have a specialization.
#include "translator/frontend/array_listers.hpp"

#include <clang/Sema/TemplateDeduction.h>

#include "translator/frontend/declarations.hpp"

namespace rhizome::translator {
namespace {

/// The user's definition that applies to `type`, if any. Instantiating it reports an ambiguous choice.
const clang::CXXRecordDecl* specializationFor(clang::QualType type, clang::ClassTemplateDecl& arrays,
                                              clang::Sema& sema) {
  const clang::TemplateArgument argument(type);
  void* position = nullptr;
  if (const auto* full = arrays.findSpecialization(argument, position); full && full->isExplicitSpecialization())
    return full->getDefinition();
  llvm::SmallVector<clang::ClassTemplatePartialSpecializationDecl*> partials;
  arrays.getPartialSpecializations(partials);
  for (clang::ClassTemplatePartialSpecializationDecl* partial : partials) {
    clang::sema::TemplateDeductionInfo deduction(partial->getLocation());
    if (sema.DeduceTemplateArguments(partial, argument, deduction) == clang::TemplateDeductionResult::Success)
      return partial->getDefinition();
  }
  return nullptr;
}

}  // namespace

const clang::FunctionDecl* instantiateFor(clang::QualType type, clang::FunctionTemplateDecl& pattern,
                                          clang::SourceLocation location, clang::Sema& sema) {
  const auto* arguments =
      clang::TemplateArgumentList::CreateCopy(sema.getASTContext(), {clang::TemplateArgument(type)});
  clang::FunctionDecl* function = sema.InstantiateFunctionDeclaration(&pattern, arguments, location);
  if (!function) return nullptr;
  sema.MarkFunctionReferenced(location, function);
  do sema.PerformPendingInstantiations();
  while (sema.DefineUsedVTables());
  return function;
}

std::vector<HostFunction> instantiateArrayListers(clang::Sema& sema,
                                                  const std::vector<const clang::CXXRecordDecl*>& classes) {
  clang::ASTContext& ast = sema.getASTContext();
  const auto* library = lookUp<clang::NamespaceDecl>(ast.getTranslationUnitDecl(), "rhizome");
  auto* arrays = lookUp<clang::ClassTemplateDecl>(library, "Arrays");
  auto* list = lookUp<clang::FunctionTemplateDecl>(lookUp<clang::NamespaceDecl>(library, "detail"), "listArrays");
  std::vector<HostFunction> listers;
  if (!arrays || !list) return listers;

  for (std::size_t next = 0; next < classes.size();) {
    const clang::CXXRecordDecl* record = classes[next++];
    if (record->isInvalidDecl()) continue;
    const clang::QualType type = ast.getRecordType(record).getCanonicalType();
    const clang::CXXRecordDecl* specialization = specializationFor(type, *arrays, sema);
    if (!specialization) continue;
    if (const clang::FunctionDecl* function = instantiateFor(type, *list, specialization->getLocation(), sema))
      listers.push_back({type, function, &format::Type::arrays});
  }
  return listers;
}

}  // namespace rhizome::translator
