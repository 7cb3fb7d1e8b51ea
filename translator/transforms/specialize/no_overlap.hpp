// Tells LLVM what `format::Premise::NoOverlap` guarantees: which accesses cannot alias, and which memory never changes.
// An access that could not be traced gets no metadata, and so may alias any other.
#pragma once

#include "format/catalog.hpp"
#include "translator/analysis/effects.hpp"

namespace rhizome::translator {

/// Expects an inlined kernel and its `effects`. Leaves alias metadata, and kernel arguments in place of read-only
/// scalars. Lists those in `effects.table.inputs`, and empties `effects.accesses`. The arguments are named after the
/// fields of `type`, the kernel's class.
void assumeNoOverlap(llvm::Function& kernel, KernelEffects& effects, const format::Catalog& catalog,
                     format::TypeId type);

}  // namespace rhizome::translator
