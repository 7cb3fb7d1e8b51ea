#include "translator/frontend/notes.hpp"

#include <llvm/Support/FormatVariadic.h>

#include "translator/frontend/argument_order.hpp"
#include "translator/frontend/declarations.hpp"
#include "translator/frontend/hidden_uses.hpp"
#include "translator/frontend/key_searches.hpp"
#include "translator/frontend/pointer_uses.hpp"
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

/// g++ does not mangle a static function that is declared within `extern "C"`, not even in the names of its locals.
void expectPlainName(llvm::Function& function, const clang::FunctionDecl& written) {
  llvm::StringRef encoding = function.getName();
  if (!written.isInExternCContext() || !written.getDeclContext()->getRedeclContext()->isFileContext()) return;
  if (!function.hasLocalLinkage() || !written.getIdentifier() || !encoding.consume_front("_Z")) return;
  const std::string scope = ("Z" + encoding + "E").str();
  const std::string plainScope = llvm::formatv("Z{0}{1}E", written.getName().size(), written.getName());
  for (llvm::GlobalVariable& variable : function.getParent()->globals())
    if (const auto [kind, local] = noteOf(variable, hostSymbolMetadata).split(scope); !local.empty())
      setNote(variable, hostSymbolMetadata, (kind + plainScope + local).str());
  if (function.hasAddressTaken()) setNote(function, hostSymbolMetadata, written.getName());
}

void noteType(llvm::GlobalVariable& variable, clang::QualType type, TypeTable& types) {
  if (variable.isConstant() && variable.hasInitializer()) return;
  types.describe(type);
  setNote(variable, typeKeyMetadata, types.keyOf(type));
}

/// The host needs the layout of an exception to throw it again.
void noteThrownType(clang::CodeGenerator& generator, clang::QualType type, clang::ASTContext& ast, TypeTable& types) {
  llvm::GlobalVariable* typeInfo = generator.GetModule()->getNamedGlobal("_ZTI" + mangledType(type, ast, generator));
  if (!typeInfo) return;
  types.describe(type);
  setNote(*typeInfo, typeKeyMetadata, types.keyOf(type));
}

void findTemporaries(const clang::Stmt* node, const clang::VarDecl& owner, std::vector<clang::QualType>& found) {
  if (!node) return;
  if (const auto* temporary = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(node))
    if (temporary->getExtendingDecl() == &owner)
      found.push_back(temporary->getSubExpr()->skipRValueSubobjectAdjustments()->getType());
  for (const clang::Stmt* child : node->children()) findTemporaries(child, owner, found);
}

/// The temporary that a reference keeps alive is a variable too. Compilers number several of them differently.
void noteTemporary(clang::CodeGenerator& generator, const clang::VarDecl& owner, TypeTable& types) {
  std::vector<clang::QualType> found;
  findTemporaries(owner.getInit(), owner, found);
  if (found.size() != 1) return;
  llvm::StringRef symbol = generator.GetMangledName(&owner);
  const std::string name = symbol.consume_front("_Z") ? symbol.str() : std::to_string(symbol.size()) + symbol.str();
  llvm::GlobalVariable* temporary = generator.GetModule()->getNamedGlobal("_ZGR" + name + "_");
  if (temporary && !temporary->isThreadLocal()) noteType(*temporary, found.front(), types);
}

bool mayHaveHostCopy(const llvm::GlobalVariable& variable) {
  return !variable.hasPrivateLinkage() && !variable.isThreadLocal() && !variable.getName().starts_with("llvm.");
}

void noteVariable(llvm::GlobalVariable& variable, const clang::Decl* declaration, clang::ASTContext& ast,
                  TypeTable& types) {
  setNote(variable, hostSymbolMetadata, variable.getName());
  if (variable.getName().starts_with(guardPrefix)) {
    noteType(variable, ast.getIntTypeForBitwidth(variable.getValueType()->getIntegerBitWidth(), false), types);
  } else if (const auto* written = llvm::dyn_cast_or_null<clang::VarDecl>(declaration)) {
    noteType(variable, written->getMostRecentDecl()->getType(), types);
  }
}

}  // namespace

void addNotes(clang::CodeGenerator& generator, clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations,
              const HostCompiler& host, TypeTable& types) {
  llvm::Module& module = *generator.GetModule();
  ArgumentOrder order;
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    const clang::Decl* declaration = generator.GetDeclForMangledName(function.getName());
    noteFunction(function, declaration, host);
    const auto* written = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
    if (!written || function.empty()) continue;
    noteKeySearch(function, *written, types);
    for (const clang::QualType thrown : noteHiddenUses(function, *written, types))
      noteThrownType(generator, thrown, ast, types);
    notePointerUses(function, *written, types);
    if (!host.isClang && !isLibrary(function)) setNotes(function, warningsMetadata, order.warningsFor(*written));
  }
  for (llvm::GlobalVariable& variable : module.globals())
    if (mayHaveHostCopy(variable))
      noteVariable(variable, generator.GetDeclForMangledName(variable.getName()), ast, types);
  for (const clang::Decl* declaration : declarations)
    if (const auto* owner = llvm::dyn_cast<clang::VarDecl>(declaration); owner && owner->hasGlobalStorage())
      noteTemporary(generator, *owner, types);
  for (llvm::Function& function : module)
    if (const clang::Decl* declaration = generator.GetDeclForMangledName(function.getName());
        declaration && !host.isClang)
      if (const clang::FunctionDecl* written = declaration->getAsFunction()) expectPlainName(function, *written);
  // Without a type a variable cannot travel, and its initial value may be out of date.
  for (llvm::GlobalVariable& variable : module.globals())
    if (mayHaveHostCopy(variable) && variable.hasInitializer() && !variable.isConstant() && !travels(variable))
      withhold(variable);
}

}  // namespace rhizome::translator
