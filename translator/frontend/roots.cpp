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

/// The type behind `Each<Type>` or `Each<Type*>`, or else `type` itself.
clang::QualType userTypeOf(clang::QualType type) {
  const auto* each = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (!each || libraryNameOf(*each) != "rhizome::detail::Each") return type.getUnqualifiedType();
  const clang::QualType element = each->getTemplateArgs()[0].getAsType();
  return (element->isPointerType() ? element->getPointeeType() : element).getUnqualifiedType();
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
    const auto isLaunch = [&](const FoundRoot& root) { return root.kernel->getAsCXXRecordDecl() == &type; };
    return llvm::none_of(roots_, isLaunch) && hasGpuMethod(type);
  }

  /// Function objects need no mark, nor do Rhizome's own kernels.
  bool lacksMark(clang::CXXRecordDecl& type) const {
    return !isAnnotated(type) && libraryNameOf(type).empty() && hasGpuMethod(type);
  }

  bool hasGpuMethod(clang::CXXRecordDecl& type) const {
    clang::LookupResult method(sema_, &ast_.Idents.get("gpuMethod"), type.getLocation(), clang::Sema::LookupMemberName);
    method.suppressDiagnostics();
    return sema_.LookupQualifiedName(method, &type);
  }

  void addKernel(clang::QualType type, const clang::VarDecl* variable, clang::SourceLocation use) {
    const clang::QualType userType = userTypeOf(type);
    if (userType->isIncompleteType()) return;
    clang::CXXRecordDecl* kernel = userType->getAsCXXRecordDecl();
    if (kernel && lacksMark(*kernel))
      report(kernel->getLocation(),
             "%0 is launched as a kernel, but is not marked RHIZOME_KERNEL; write "
             "'%1 RHIZOME_KERNEL %2'")
          << kernel << kernel->getKindName() << kernel->getName();
    else if (const clang::FunctionDecl* entry = instantiateEntry(type, use))
      roots_.push_back({type, variable, userType, entry});
    else
      report(use, "kernel %0 needs '#include <rhizome/rhizome.hpp>'") << userType;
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
