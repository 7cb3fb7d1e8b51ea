// It does if any root's types include an indexed pointer, or an owner of an array of unknown length. A mirror asks for
// them outright, to learn which blocks the host frees, and so does SANITIZE. A `Graph` needs them to tell
// the objects that were added to it, if any class has a destructor to run.
#include "translator/link/allocation_sizes.hpp"

#include <algorithm>

#include "translator/analysis/graph_types.hpp"

namespace rhizome::translator {

bool needsAllocationSizes(const format::Catalog& catalog) {
  return std::ranges::any_of(catalog.roots, [&](const format::Root& root) {
    if (catalog.types[root.type].libraryName == "rhizome::detail::HeapNotes") return true;
    if (catalog.types[root.type].libraryName == format::loadedTag)
      return std::ranges::any_of(catalog.types, &format::Type::hasUsersDestructor);
    const format::Program* const program = root.program == format::none ? nullptr : &catalog.programs[root.program];
    const GraphPointers found = findGraphPointers(catalog, root.type, program);
    return (program && program->isSanitized) || found.hasIndexedPointers || found.hasArrayOwners;
  });
}

}  // namespace rhizome::translator
