// Chooses the targets of `std::function` and `std::any` that one kernel needs code for.
#pragma once

#include <set>

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct KernelTargets {
  /// As in `format::TargetUse`, but for variables that have no address yet.
  struct Use {
    format::TargetId target = format::none;
    std::set<std::string> variables;  ///< As in `format::Static::name`.
    std::set<format::FieldId> fields;
    std::set<format::TargetId> made;
  };

  std::vector<Use> uses;
  std::set<format::TargetId> made;
  std::set<format::FieldId> inlineMembers;  ///< Those of inline targets, which count as used without a mark.

  /// Fills in `targetUses` and `madeTargets`, once `program` has all its statics.
  void addTo(format::Program& program, const format::Catalog& catalog) const;
};

/// Expects an extracted kernel with its field marks. Leaves in its dispatchers only the targets that it makes, or that
/// its objects may hold. The code of the others is then unreachable.
KernelTargets selectTargets(llvm::Function& kernel, format::TypeId kernelType, const format::Catalog& catalog);

}  // namespace rhizome::translator
