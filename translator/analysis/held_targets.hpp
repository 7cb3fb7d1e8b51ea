// Searches the type tables for the targets ("format/targets.hpp") that a graph of objects may hold: all those of each
// type of holder that it reaches. A target that is missed is refused when it is met.
#pragma once

#include <set>

#include "format/catalog.hpp"
#include "translator/analysis/field_marks.hpp"

namespace rhizome::translator {

/// Searches from the types `roots` through the members in `used`, or through all if that is null.
///
/// The members of inline targets are added to `used`, since a kernel moves them as bytes, without a mark.
std::set<format::TargetId> findHeldTargets(const format::Catalog& catalog, llvm::ArrayRef<format::TypeId> roots,
                                           std::set<format::FieldId>* used);

/// Adds the members that a kernel uses if it copies a whole object of the type `id`. Returns whether any was new.
bool addMembersOf(const format::Catalog& catalog, format::TypeId id, std::set<format::FieldId>& members);

/// The target that `global` is the manager or the invoker of, or `format::none`.
format::TargetId targetOfHelper(const llvm::GlobalValue& global);

/// What some code names.
struct CodeUses {
  std::set<format::FieldId> fields;
  llvm::SetVector<const llvm::GlobalVariable*> variables;  ///< Those that are copied from the host.

  void add(const llvm::GlobalValue& global, const FieldMarks& marks);
  /// As above, for kernels of the types `kernels` with this code.
  std::set<format::TargetId> findHeldTargets(const format::Catalog& catalog, llvm::ArrayRef<format::TypeId> kernels,
                                             const FieldMarks& marks);
};

}  // namespace rhizome::translator
