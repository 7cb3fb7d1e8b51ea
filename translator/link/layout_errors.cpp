// Prunes a copy of the type tables for each root. That is slow, but happens only once there is an error.
#include "translator/link/layout_errors.hpp"

#include "translator/link/pruning.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// The types that `root` may reach, with those of its kernel's variables and of whatever may be thrown.
format::Catalog partFor(const format::Root& root, const format::Catalog& catalog) {
  format::Catalog part;
  part.symbols = catalog.symbols;
  part.types = catalog.types;
  part.roots = {root};
  if (root.program != format::none)
    for (const auto& [index, variable] : llvm::enumerate(catalog.statics))
      if (variable.thrownType != format::none || llvm::is_contained(catalog.programs[root.program].statics, index))
        part.statics.push_back(variable);
  pruneCatalog(part);
  return part;
}

}  // namespace

void refuseRootsWithLayoutErrors(format::Catalog& catalog, const std::vector<bool>& optionalRoots,
                                 llvm::function_ref<std::string(const format::Catalog&)> errorIn) {
  for (const auto& [index, root] : llvm::enumerate(catalog.roots)) {
    const std::string error = errorIn(partFor(root, catalog));
    if (error.empty()) continue;
    if (!optionalRoots[index]) throw UserError(error);
    if (root.program != format::none) catalog.programs[root.program].refusal = error;
  }
}

}  // namespace rhizome::translator
