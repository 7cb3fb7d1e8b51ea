// Names loads and stores after the fields that they access, so that the OpenCL C shows names and not bare offsets.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects a kernel that is ready to be emitted, whose object is a `kernelType`. Leaves `fieldOffsetsMetadata` on each
/// access of a known field, and names the loads that no variable of the user's holds. Changes no instruction.
void nameFields(llvm::Module& module, const format::Catalog& catalog, format::TypeId kernelType,
                const format::Effects& effects);

}  // namespace rhizome::translator
