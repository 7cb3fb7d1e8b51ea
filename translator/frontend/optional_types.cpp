// Targets are found by their managers in the IR, and completions among the file's classes.
#include "translator/frontend/optional_types.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

using ClassInstance = clang::ClassTemplateSpecializationDecl;

struct TargetTypes {
  const clang::CXXRecordDecl* holder = nullptr;
  clang::QualType type;
  bool isInline = false;
};

/// The holder is null if `handler` is not of the form that Rhizome knows.
TargetTypes targetOfFunctionHandler(const ClassInstance& handler) {
  if (handler.getNumBases() != 1) return {};
  auto* function = lookUp<clang::ClassTemplateDecl>(handler.getDeclContext(), "function");
  const auto* storage = lookUp<clang::TypedefNameDecl>(handler.bases_begin()->getType()->getAsCXXRecordDecl(),
                                                       libstdcxx::inlineTargetAlias);
  if (!function || !storage) return {};
  const auto* isInline = llvm::cast<ClassInstance>(storage->getUnderlyingType()->getAsCXXRecordDecl());
  void* position = nullptr;
  return {function->findSpecialization(handler.getTemplateArgs()[0], position),
          handler.getTemplateArgs()[1].getAsType(), isInline->getTemplateArgs()[1].getAsIntegral().getBoolValue()};
}

TargetTypes targetOfManager(const clang::Decl* manager) {
  const auto* handler = manager ? llvm::dyn_cast<ClassInstance>(manager->getDeclContext()) : nullptr;
  const libstdcxx::Handler kind = handler ? libstdcxx::handlerNamed(handler->getName()) : libstdcxx::Handler::None;
  if (kind == libstdcxx::Handler::None) return {};
  if (kind == libstdcxx::Handler::Function) return targetOfFunctionHandler(*handler);
  return {llvm::cast<clang::CXXRecordDecl>(handler->getDeclContext()), handler->getTemplateArgs()[0].getAsType(),
          kind == libstdcxx::Handler::InlineAny};
}

void describeTargets(clang::CodeGenerator& generator, const std::string& uniqueSuffix, TypeTable& types, Unit& unit) {
  llvm::Module& module = *generator.GetModule();
  std::set<std::string> helpers;
  for (const llvm::Function& function : module)
    if (!function.isDeclaration() && libstdcxx::isTypeErasureHelper(function.getName()))
      helpers.insert(function.getName().str());
  for (const std::string& symbol : helpers) {
    if (!libstdcxx::isManager(symbol)) continue;
    const auto [holder, type, isInline] = targetOfManager(generator.GetDeclForMangledName(symbol));
    if (!holder) continue;
    llvm::Function& manager = *module.getFunction(symbol);
    UnitTarget& target = unit.targets.emplace_back();
    target.key = manager.hasLocalLinkage() ? symbol + uniqueSuffix : symbol;
    target.holder = types.describe(holder->getASTContext().getRecordType(holder));
    target.type = types.describe(type);
    target.isInline = isInline;
    target.manager = symbol;
    target.invoker = libstdcxx::invokerAmong(helpers, symbol);
    setMetadataString(manager, targetMetadata, target.key);
    if (!target.invoker.empty()) setMetadataString(*module.getFunction(target.invoker), targetMetadata, target.key);
  }
}

/// A class in a header that is declared nowhere else is left out: files that name it have that header too.
bool mayBeIncompleteElsewhere(const clang::CXXRecordDecl& record) {
  if (!record.getIdentifier() || !record.isExternallyVisible() || record.isLocalClass()) return false;
  const clang::CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  const clang::CXXRecordDecl& written = pattern ? *pattern : record;
  if (isFromLibrary(written)) return false;
  return written.getFirstDecl() != written.getMostRecentDecl() ||
         record.getASTContext().getSourceManager().isInMainFile(written.getLocation());
}

}  // namespace

void describeOptionalTypes(clang::CodeGenerator& generator, llvm::ArrayRef<const clang::CXXRecordDecl*> classes,
                           const std::string& uniqueSuffix, TypeTable& types, Unit& unit) {
  unit.firstOptionalType = unit.types.size();
  describeTargets(generator, uniqueSuffix, types, unit);
  for (const clang::CXXRecordDecl* record : classes) {
    if (!mayBeIncompleteElsewhere(*record)) continue;
    const format::TypeId type = types.describe(record->getASTContext().getRecordType(record));
    if (type >= unit.firstOptionalType) unit.completions.push_back(type);
  }
}

}  // namespace rhizome::translator
