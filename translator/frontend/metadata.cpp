// Matches each function and variable of the module with its declaration.
#include "translator/frontend/metadata.hpp"

#include <llvm/Support/FormatVariadic.h>

#include "translator/frontend/argument_order.hpp"
#include "translator/frontend/declarations.hpp"
#include "translator/frontend/implicit_uses.hpp"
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

void annotateFunction(llvm::Function& function, const clang::Decl* declaration, const HostCompiler& host) {
  if (!declaration || isFromLibrary(*declaration)) function.addFnAttr(libraryAttribute);
  if (!function.hasLocalLinkage() || function.hasAddressTaken())
    setMetadataString(function, hostSymbolMetadata, expectedHostName(function.getName(), declaration, host));
}

/// g++ does not mangle a static function that is declared within `extern "C"`, not even in the names of its locals.
void expectPlainName(llvm::Function& function, const clang::FunctionDecl& written) {
  llvm::StringRef encoding = function.getName();
  if (!written.isInExternCContext() || !written.getDeclContext()->getRedeclContext()->isFileContext()) return;
  if (!function.hasLocalLinkage() || !written.getIdentifier() || !encoding.consume_front("_Z")) return;
  const std::string scope = ("Z" + encoding + "E").str();
  const std::string plainScope = llvm::formatv("Z{0}{1}E", written.getName().size(), written.getName());
  for (llvm::GlobalVariable& variable : function.getParent()->globals())
    if (const auto [kind, local] = metadataString(variable, hostSymbolMetadata).split(scope); !local.empty())
      setMetadataString(variable, hostSymbolMetadata, (kind + plainScope + local).str());
  if (function.hasAddressTaken()) setMetadataString(function, hostSymbolMetadata, written.getName());
}

/// A `long double` does not travel, since it would come back rounded. A constant that the host has initialized
/// never comes back, so its bytes may go.
clang::QualType travellingTypeOf(const clang::VarDecl& variable, const clang::ASTContext& ast) {
  const clang::QualType type = variable.getType();
  if (variable.isStaticLocal() || !type.isConstant(ast) || type->isIncompleteType() ||
      !ast.hasSameUnqualifiedType(ast.getBaseElementType(type), ast.LongDoubleTy))
    return type;
  const llvm::APInt count(64, ast.getTypeSize(type) / ast.getTypeSize(ast.UnsignedInt128Ty));
  return ast.getConstantArrayType(ast.UnsignedInt128Ty.withConst(), count, nullptr, clang::ArraySizeModifier::Normal,
                                  0);
}

void annotateType(llvm::GlobalVariable& variable, clang::QualType type, TypeTable& types) {
  if (variable.isConstant() && variable.hasInitializer()) return;
  types.describe(type);
  setMetadataString(variable, typeKeyMetadata, types.keyOf(type));
}

/// The host needs the layout of an exception to throw it again.
void annotateThrownType(clang::CodeGenerator& generator, clang::QualType type, clang::ASTContext& ast,
                        TypeTable& types) {
  llvm::GlobalVariable* typeInfo = generator.GetModule()->getNamedGlobal("_ZTI" + mangledType(type, ast, generator));
  if (!typeInfo) return;
  types.describe(type);
  setMetadataString(*typeInfo, typeKeyMetadata, types.keyOf(type));
}

void findTemporaries(const clang::Stmt* node, const clang::VarDecl& owner, std::vector<clang::QualType>& found) {
  if (!node) return;
  if (const auto* temporary = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(node))
    if (temporary->getExtendingDecl() == &owner)
      found.push_back(temporary->getSubExpr()->skipRValueSubobjectAdjustments()->getType());
  for (const clang::Stmt* child : node->children()) findTemporaries(child, owner, found);
}

/// The temporary that a reference keeps alive is a variable too. Compilers number several of them differently.
void annotateTemporary(clang::CodeGenerator& generator, const clang::VarDecl& owner, TypeTable& types) {
  std::vector<clang::QualType> found;
  findTemporaries(owner.getInit(), owner, found);
  if (found.size() != 1) return;
  llvm::StringRef symbol = generator.GetMangledName(&owner);
  const std::string name = symbol.consume_front("_Z") ? symbol.str() : std::to_string(symbol.size()) + symbol.str();
  llvm::GlobalVariable* temporary = generator.GetModule()->getNamedGlobal("_ZGR" + name + "_");
  if (temporary && !temporary->isThreadLocal()) annotateType(*temporary, found.front(), types);
}

/// The code that constructs `thread_local` variables outside functions has no declaration. This makes one up, whose
/// body has all their initializers, so that what they use is recorded as for any function.
const clang::FunctionDecl* declareThreadLocalInitializers(clang::CodeGenerator& generator, clang::ASTContext& ast) {
  llvm::SmallVector<clang::Stmt*> initializers;
  for (const llvm::GlobalVariable& variable : generator.GetModule()->globals()) {
    if (!variable.isThreadLocal()) continue;
    const auto* written = llvm::dyn_cast_or_null<clang::VarDecl>(generator.GetDeclForMangledName(variable.getName()));
    if (written && !written->isStaticLocal() && written->getAnyInitializer())
      initializers.push_back(const_cast<clang::Expr*>(written->getAnyInitializer()));
  }
  clang::FunctionDecl* function =
      clang::FunctionDecl::Create(ast, ast.getTranslationUnitDecl(), {}, {}, &ast.Idents.get("initializers"),
                                  ast.getFunctionType(ast.VoidTy, {}, {}), nullptr, clang::SC_None);
  function->setBody(clang::CompoundStmt::Create(ast, initializers, {}, {}, {}));
  return function;
}

void annotateThreadLocalInitializers(clang::CodeGenerator& generator, clang::ASTContext& ast, TypeTable& types) {
  llvm::SetVector<llvm::Function*> functions;
  for (llvm::GlobalAlias& alias : generator.GetModule()->aliases())
    if (alias.getName().starts_with(threadLocalInitializerPrefix))
      functions.insert(llvm::cast<llvm::Function>(alias.getAliaseeObject()));
  if (functions.empty()) return;
  const clang::FunctionDecl& written = *declareThreadLocalInitializers(generator, ast);
  for (llvm::Function* function : functions) {
    for (const clang::QualType thrown : recordImplicitUses(*function, written, types))
      annotateThrownType(generator, thrown, ast, types);
    recordPointerUses(*function, written, types);
  }
}

bool mayHaveHostCopy(const llvm::GlobalVariable& variable) {
  return !variable.hasPrivateLinkage() && !variable.isThreadLocal() && !variable.getName().starts_with("llvm.");
}

void annotateVariable(llvm::GlobalVariable& variable, const clang::Decl* declaration, clang::ASTContext& ast,
                      TypeTable& types) {
  setMetadataString(variable, hostSymbolMetadata, variable.getName());
  if (variable.getName().starts_with(guardPrefix)) {
    annotateType(variable, ast.getIntTypeForBitwidth(variable.getValueType()->getIntegerBitWidth(), false), types);
  } else if (const auto* written = llvm::dyn_cast_or_null<clang::VarDecl>(declaration)) {
    annotateType(variable, travellingTypeOf(*written->getMostRecentDecl(), ast), types);
  }
}

}  // namespace

void addMetadata(clang::CodeGenerator& generator, clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations,
                 const HostCompiler& host, TypeTable& types) {
  llvm::Module& module = *generator.GetModule();
  ArgumentOrder order;
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    const clang::Decl* declaration = generator.GetDeclForMangledName(function.getName());
    annotateFunction(function, declaration, host);
    const auto* written = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
    if (written && function.hasAddressTaken())
      setMetadataString(function, lastingNameMetadata, types.names().of(*written));
    if (!written || function.empty()) continue;
    recordKeySearch(function, *written, types);
    for (const clang::QualType thrown : recordImplicitUses(function, *written, types))
      annotateThrownType(generator, thrown, ast, types);
    recordPointerUses(function, *written, types);
    if (!host.isClang && !isLibrary(function))
      setMetadataStrings(function, warningsMetadata, order.warningsFor(*written));
  }
  annotateThreadLocalInitializers(generator, ast, types);
  for (llvm::GlobalVariable& variable : module.globals())
    if (mayHaveHostCopy(variable))
      annotateVariable(variable, generator.GetDeclForMangledName(variable.getName()), ast, types);
  for (const clang::Decl* declaration : declarations)
    if (const auto* owner = llvm::dyn_cast<clang::VarDecl>(declaration); owner && owner->hasGlobalStorage())
      annotateTemporary(generator, *owner, types);
  for (llvm::Function& function : module)
    if (const clang::Decl* declaration = generator.GetDeclForMangledName(function.getName());
        declaration && !host.isClang)
      if (const clang::FunctionDecl* written = declaration->getAsFunction()) expectPlainName(function, *written);
  // A variable without a type table cannot be copied from the host, and its initializer may be out of date.
  for (llvm::GlobalVariable& variable : module.globals())
    if (mayHaveHostCopy(variable) && variable.hasInitializer() && !variable.isConstant() && !isCopiedFromHost(variable))
      makeUndefined(variable);
}

}  // namespace rhizome::translator
