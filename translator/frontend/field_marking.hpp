// Marks each access of a data member in the IR, so that the link can tell which members a kernel names.
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Whether uses of `member` are tracked. That holds for the user's members that are not plain numbers, and for the raw
/// pointers in library classes.
bool isTracked(const clang::FieldDecl& member);

class FieldMarker {
 public:
  /// Has the code generator, which must not have started, annotate the tracked members of `records`.
  explicit FieldMarker(llvm::ArrayRef<const clang::CXXRecordDecl*> records);

  /// Gives the marks their labels, which cannot be made until the generator has finished.
  void label(llvm::Module& module, const TypeTable& types) const;

 private:
  std::vector<const clang::FieldDecl*> members_;  ///< Until `label` runs, a mark holds an index into this.
};

}  // namespace rhizome::translator
