// The front end marks each access of a data member with `llvm.ptr.annotation`. This reads those marks.
//
// Where no single member is named, as in a copy or a cast of a whole object, the front end lists all that may be used
// ("translator/frontend/implicit_uses.hpp"). A mark is ignored only if its class has no type table, in which case no
// object of it is ever sent.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

class FieldMarks {
 public:
  FieldMarks(llvm::Module& module, const format::Catalog& catalog);

  /// The text of the mark that `address` is; empty if it is none.
  static llvm::StringRef labelOf(const llvm::Value& address);

  /// The address that `address` marks, or else itself.
  static llvm::Value* unmarked(llvm::Value* address);

  /// The accesses of the member that `label` names.
  llvm::ArrayRef<llvm::CallBase*> accesses(llvm::StringRef label) const;

  /// Whether `label` names a raw pointer. False if its class has no table.
  bool isPointerMember(llvm::StringRef label) const;

  /// The member that `label` names, if its class has a table.
  std::optional<format::FieldId> field(llvm::StringRef label) const;

  /// The type with this key; `format::none` if it has no table.
  format::TypeId typeOf(llvm::StringRef key) const;

  /// The members of the user's classes with tables that the module uses, with a mark or without. Sorted.
  std::vector<format::FieldId> usedFields() const;

  /// The classes with tables, and without a vtable, that the module casts to a derived class. Sorted.
  std::vector<format::TypeId> downcastTypes() const;

 private:
  const llvm::Module& module_;
  const format::Catalog& catalog_;
  llvm::StringMap<llvm::SmallVector<llvm::CallBase*>> accesses_;
  llvm::StringMap<format::TypeId> typeIds_;
};

/// Removes the marks, which would hide addresses from the optimiser.
void eraseFieldMarks(llvm::Module& module);

}  // namespace rhizome::translator
