// Small questions about declarations that several parts of the front end ask.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// Null if `scope` is null, or has no such declaration.
template <class Declaration>
Declaration* lookUp(const clang::DeclContext* scope, llvm::StringRef name) {
  if (!scope) return nullptr;
  return scope->lookup(&scope->getParentASTContext().Idents.get(name)).find_first<Declaration>();
}

/// True if it is written in a system header or in one of Rhizome's.
bool isFromLibrary(const clang::Decl& declaration);

/// "std::vector" for a class of the standard library or of Rhizome; empty for any other.
std::string libraryNameOf(const clang::NamedDecl& declaration);

/// Whether its own or a base's destructor may do more than free memory: the user wrote it, or it closes a stream.
bool hasUsersDestructor(const clang::CXXRecordDecl& record);
bool hasVirtualDestructor(const clang::CXXRecordDecl& record);

/// The type as messages spell it.
std::string displayName(clang::QualType type, const clang::ASTContext& ast);

/// The same, but "lambda at main.cpp:12" for a closure.
std::string kernelNameOf(clang::QualType type, const clang::ASTContext& ast);

/// "file:line:column".
std::string positionOf(clang::SourceLocation location, const clang::ASTContext& ast);

/// The type's part of the symbols that `generator` makes: its vtable is "_ZTV" and this.
std::string mangledType(clang::QualType type, clang::ASTContext& ast, clang::CodeGenerator& generator);

}  // namespace rhizome::translator
