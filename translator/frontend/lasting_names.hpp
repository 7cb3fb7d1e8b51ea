// The names by which an image knows types and functions. They are the same under each host compiler, and do not change
// when unrelated code moves.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

class LastingNames {
 public:
  /// `classes` includes the file's closures.
  LastingNames(const clang::ASTContext& ast, llvm::ArrayRef<const clang::CXXRecordDecl*> classes);

  std::string of(clang::QualType type) const;
  /// "ns::twice: int (int)", which ends with its signature.
  std::string of(const clang::FunctionDecl& function) const;
  /// Its qualified name.
  std::string ofDeclaration(const clang::NamedDecl& declaration) const;
  /// "int (int)", without `noexcept`.
  std::string signatureOf(clang::QualType function) const;

 private:
  /// A closure is known by the function that it is in and by a hash of its text, so that no other can take its place.
  std::string ofClosure(const clang::CXXRecordDecl& closure, bool withArguments) const;
  /// Replaces each "(lambda at FILE:LINE:COLUMN)" and the like.
  std::string withoutPositions(std::string name) const;

  const clang::ASTContext& ast_;
  llvm::StringMap<const clang::CXXRecordDecl*> closures_;  ///< By position.
};

}  // namespace rhizome::translator
