// Finds the raw pointers that a kernel treats as arrays, by tracing each piece of pointer arithmetic back to the
// member that the pointer was read from. The runtime insists that those point into an array that it knows.
#pragma once

#include "translator/analysis/field_marks.hpp"

namespace rhizome::translator {

struct IndexedPointers {
  std::set<format::FieldId> fields;
  /// The sizes of the elements, for pointers that are no member: those in containers and in variables.
  std::set<std::uint64_t> sizes;
};

/// Expects IR with its field marks, and with the arithmetic as Clang wrote it.
IndexedPointers findIndexedPointers(llvm::Module& module, const FieldMarks& marks, const format::Catalog& catalog);

}  // namespace rhizome::translator
