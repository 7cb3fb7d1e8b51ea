// Describes C++ types in the tables of "format/types.hpp", with everything that they hold or point to.
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/frontend.hpp"
#include "translator/frontend/lasting_names.hpp"

namespace rhizome::translator {

class TypeTable {
 public:
  /// Fills the types and origins of `result`. Keys are made by `generator`, which must have finished.
  TypeTable(clang::ASTContext& ast, clang::CodeGenerator& generator, const LastingNames& names,
            std::string uniqueSuffix, ParsedSource& result);

  format::TypeId describe(clang::QualType type);
  /// Describes `record` if an object that a pointer to its base reaches may be of this class.
  void describeIfDynamic(const clang::CXXRecordDecl& record);

  /// Lists `variable` in the table of its class, if it is an error category of the user's.
  void describeIfCategory(const clang::VarDecl& variable);

  const LastingNames& names() const { return names_; }
  /// By id.
  llvm::ArrayRef<clang::QualType> described() const { return types_; }

  std::string keyOf(clang::QualType type) const;
  /// How a mark names `member`.
  std::string labelOf(const clang::FieldDecl& member) const;

 private:
  format::TypeId idOf(clang::QualType type);
  format::Type descriptionOf(clang::QualType type);
  void describeElement(clang::QualType element, format::Type& described);
  void describeRecord(const clang::CXXRecordDecl& record, format::Type& described);
  void addVtable(const clang::CXXRecordDecl& record, format::Type& described);
  void addBases(const clang::CXXRecordDecl& record, format::Type& described);
  void addMembers(const clang::CXXRecordDecl& record, format::Type& described);
  void addArguments(llvm::ArrayRef<clang::TemplateArgument> arguments, format::Type& described);
  std::string vtableSymbolOf(const clang::CXXRecordDecl& record) const;
  clang::QualType bare(clang::QualType type) const;

  clang::ASTContext& ast_;
  clang::CodeGenerator& generator_;
  const LastingNames& names_;
  std::string uniqueSuffix_;
  ParsedSource& result_;
  llvm::DenseMap<clang::QualType, format::TypeId> ids_;
  mutable llvm::DenseMap<clang::QualType, std::string> keys_;
  mutable llvm::DenseMap<const clang::FieldDecl*, std::string> labels_;
  std::vector<clang::QualType> types_;  ///< By id; those past the end of the result are yet to be described.
};

}  // namespace rhizome::translator
