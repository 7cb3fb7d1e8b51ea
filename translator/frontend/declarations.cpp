// Names, positions and mangling.
#include "translator/frontend/declarations.hpp"

#include <llvm/Support/Path.h>

#include "translator/support/spelling.hpp"

namespace rhizome::translator {
namespace {

bool isInRhizomeHeader(const clang::Decl& declaration) {
  const clang::SourceManager& sources = declaration.getASTContext().getSourceManager();
  return sources.getFilename(sources.getExpansionLoc(declaration.getLocation())).contains("include/rhizome/");
}

}  // namespace

bool isFromLibrary(const clang::Decl& declaration) {
  const clang::Decl* written = &declaration;
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(written))
    if (const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern()) written = pattern;
  const clang::SourceLocation location = written->getLocation();
  return location.isInvalid() || written->getASTContext().getSourceManager().isInSystemHeader(location) ||
         isInRhizomeHeader(*written);
}

std::string libraryNameOf(const clang::NamedDecl& declaration) {
  std::string name = declaration.getNameAsString();
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* named = llvm::dyn_cast<clang::NamedDecl>(scope); named && !scope->isInlineNamespace())
      name.insert(0, named->getNameAsString() + "::");
  const bool isLibrary = name.starts_with("std::") || name.starts_with("__gnu_cxx::") ||
                         (name.starts_with("rhizome::") && isInRhizomeHeader(declaration));
  return isLibrary ? name : "";
}

bool hasUsersDestructor(const clang::CXXRecordDecl& record) {
  if (record.hasTrivialDestructor()) return false;
  if (const std::string name = libraryNameOf(record); !name.empty()) return name.ends_with("stream");
  const auto baseHasOne = [](const clang::CXXBaseSpecifier& base) {
    return hasUsersDestructor(*base.getType()->getAsCXXRecordDecl());
  };
  return (record.getDestructor() && record.getDestructor()->isUserProvided()) ||
         llvm::any_of(record.bases(), baseHasOne);
}

bool hasVirtualDestructor(const clang::CXXRecordDecl& record) {
  return record.getDestructor() && record.getDestructor()->isVirtual();
}

std::string displayName(clang::QualType type, const clang::ASTContext& ast) {
  clang::PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return withStandardAliases(type.getCanonicalType().getAsString(policy));
}

std::string kernelNameOf(clang::QualType type, const clang::ASTContext& ast) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->isLambda()) return displayName(type, ast);
  const clang::PresumedLoc place = ast.getSourceManager().getPresumedLoc(record->getLocation());
  return llvm::formatv("lambda at {0}:{1}", llvm::sys::path::filename(place.getFilename()), place.getLine());
}

std::string positionOf(clang::SourceLocation location, const clang::ASTContext& ast) {
  const clang::PresumedLoc place = ast.getSourceManager().getPresumedLoc(location);
  if (place.isInvalid()) return "rhizome-translate";
  return llvm::formatv("{0}:{1}:{2}", place.getFilename(), place.getLine(), place.getColumn());
}

// Only the code generator's mangler knows the numbers of local and unnamed types, and it mangles only declarations. So
// it is given `void f(TYPE)`, which mangles as "_Z1f" and the type.
std::string mangledType(clang::QualType type, clang::ASTContext& ast, clang::CodeGenerator& generator) {
  const clang::QualType signature = ast.getFunctionType(ast.VoidTy, {type}, {});
  clang::FunctionDecl* probe = clang::FunctionDecl::Create(ast, ast.getTranslationUnitDecl(), {}, {},
                                                           &ast.Idents.get("f"), signature, nullptr, clang::SC_None);
  probe->setParams({clang::ParmVarDecl::Create(ast, probe, {}, {}, nullptr, type, nullptr, clang::SC_None, nullptr)});
  return generator.GetMangledName(probe).split("1f").second.str();
}

}  // namespace rhizome::translator
