#include "translator/frontend/notes.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

/// The function behind a lambda's conversion to a pointer is `__invoke` to Clang and `_FUN` to g++.
std::string expectedHostName(llvm::StringRef symbol, const clang::Decl* declaration, const HostCompiler& host) {
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(declaration);
  if (host.isClang || !method || !method->isLambdaStaticInvoker()) return symbol.str();
  const auto [scope, signature] = symbol.rsplit("8__invoke");
  return (scope + "4_FUN" + signature).str();
}

void noteFunction(llvm::Function& function, const clang::Decl* declaration, const HostCompiler& host) {
  if (!declaration || isFromLibrary(*declaration)) function.addFnAttr(libraryAttribute);
  if (!function.hasLocalLinkage() || function.hasAddressTaken())
    setNote(function, hostSymbolMetadata, expectedHostName(function.getName(), declaration, host));
}

void noteVariable(llvm::GlobalVariable& variable, const clang::Decl* declaration, TypeTable& types) {
  if (variable.hasPrivateLinkage() || variable.isThreadLocal() || variable.getName().starts_with("llvm.")) return;
  setNote(variable, hostSymbolMetadata, variable.getName());
  const auto* written = llvm::dyn_cast_or_null<clang::VarDecl>(declaration);
  if (!written || (variable.isConstant() && variable.hasInitializer())) return;
  const clang::QualType type = written->getMostRecentDecl()->getType();
  types.describe(type);
  setNote(variable, typeKeyMetadata, types.keyOf(type));
}

}  // namespace

void addNotes(clang::CodeGenerator& generator, const HostCompiler& host, TypeTable& types) {
  llvm::Module& module = *generator.GetModule();
  for (llvm::Function& function : module)
    if (!function.isIntrinsic()) noteFunction(function, generator.GetDeclForMangledName(function.getName()), host);
  for (llvm::GlobalVariable& variable : module.globals())
    noteVariable(variable, generator.GetDeclForMangledName(variable.getName()), types);
}

}  // namespace rhizome::translator
