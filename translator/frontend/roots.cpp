// Lists the instances of the root templates, and instantiates the entry of each kernel.
#include "translator/frontend/roots.hpp"

#include <clang/Sema/TemplateDeduction.h>

#include "translator/frontend/declarations.hpp"

namespace rhizome::translator {
namespace {

bool isAnnotated(const clang::CXXRecordDecl& type) {
  const auto isKernelMark = [](const clang::AnnotateAttr* mark) { return mark->getAnnotation() == "rhizome.kernel"; };
  const auto isAnnotatedBase = [](const clang::CXXBaseSpecifier& base) {
    return isAnnotated(*base.getType()->getAsCXXRecordDecl());
  };
  return llvm::any_of(type.specific_attrs<clang::AnnotateAttr>(), isKernelMark) ||
         llvm::any_of(type.bases(), isAnnotatedBase);
}

/// The class behind `Each<Class>` or `Each<Class*>`, or else `type` itself.
const clang::CXXRecordDecl* userClassOf(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto* each = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(record);
  if (!each || libraryNameOf(*each) != "rhizome::detail::Each") return record;
  const clang::QualType element = each->getTemplateArgs()[0].getAsType();
  return element->isPointerType() ? element->getPointeeCXXRecordDecl() : element->getAsCXXRecordDecl();
}

class RootFinder {
 public:
  explicit RootFinder(clang::Sema& sema)
      : sema_(sema),
        ast_(sema.getASTContext()),
        detail_(lookUp<clang::NamespaceDecl>(lookUp<clang::NamespaceDecl>(ast_.getTranslationUnitDecl(), "rhizome"),
                                             "detail")) {}

  std::vector<FoundRoot> find(llvm::ArrayRef<clang::Decl*> candidates) && {
    for (const auto* instance : instancesOf("kernelRoot"))
      addKernel(instance->getTemplateArgs()[0].getAsType(), instance, instance->getPointOfInstantiation());
    for (clang::Decl* candidate : candidates)
      if (auto* type = llvm::dyn_cast<clang::CXXRecordDecl>(candidate); type && isUnlaunchedKernel(*type))
        addKernel(ast_.getRecordType(type), nullptr, type->getLocation());
    do sema_.PerformPendingInstantiations();
    while (sema_.DefineUsedVTables());
    for (const auto* instance : instancesOf("typeRoot"))
      roots_.push_back({.type = instance->getTemplateArgs()[0].getAsType(), .variable = instance});
    return std::move(roots_);
  }

 private:
  std::vector<const clang::VarTemplateSpecializationDecl*> instancesOf(llvm::StringRef name) const {
    std::vector<const clang::VarTemplateSpecializationDecl*> used;
    if (const auto* root = lookUp<clang::VarTemplateDecl>(detail_, name))
      llvm::copy_if(root->specializations(), std::back_inserter(used), [](const auto* one) { return one->isUsed(); });
    return used;
  }

  bool isUnlaunchedKernel(clang::CXXRecordDecl& type) const {
    if (!type.isThisDeclarationADefinition() || !isAnnotated(type) || type.isAbstract()) return false;
    if (llvm::any_of(roots_, [&](const FoundRoot& root) { return root.kernel == &type; })) return false;
    clang::LookupResult method(sema_, &ast_.Idents.get("gpuMethod"), type.getLocation(), clang::Sema::LookupMemberName);
    method.suppressDiagnostics();
    return sema_.LookupQualifiedName(method, &type);
  }

  void addKernel(clang::QualType type, const clang::VarDecl* variable, clang::SourceLocation use) {
    const clang::CXXRecordDecl* kernel = userClassOf(type);
    if (!kernel || !kernel->hasDefinition()) return;
    if (!isAnnotated(*kernel))
      report(kernel->getLocation(),
             "%0 is launched as a kernel, but is not marked RHIZOME_KERNEL; write "
             "'%1 RHIZOME_KERNEL %2'")
          << kernel << kernel->getKindName() << kernel->getName();
    else if (const clang::FunctionDecl* entry = instantiateEntry(type, use))
      roots_.push_back({type, variable, kernel, entry});
    else
      report(kernel->getLocation(), "kernel %0 needs '#include <rhizome/rhizome.hpp>'") << kernel;
  }

  const clang::FunctionDecl* instantiateEntry(clang::QualType type, clang::SourceLocation use) {
    auto* enter = lookUp<clang::FunctionTemplateDecl>(detail_, "enter");
    if (!enter) return nullptr;
    const auto* arguments = clang::TemplateArgumentList::CreateCopy(ast_, {clang::TemplateArgument(type)});
    clang::FunctionDecl* entry = sema_.InstantiateFunctionDeclaration(enter, arguments, use);
    if (entry) sema_.MarkFunctionReferenced(use, entry);
    return entry;
  }

  template <unsigned length>
  clang::DiagnosticBuilder report(clang::SourceLocation where, const char (&message)[length]) const {
    clang::DiagnosticsEngine& diagnostics = ast_.getDiagnostics();
    return diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, message));
  }

  clang::Sema& sema_;
  clang::ASTContext& ast_;
  const clang::NamespaceDecl* detail_;
  std::vector<FoundRoot> roots_;
};

}  // namespace

std::vector<FoundRoot> findRoots(clang::Sema& sema, llvm::ArrayRef<clang::Decl*> candidates) {
  return RootFinder(sema).find(candidates);
}

}  // namespace rhizome::translator
