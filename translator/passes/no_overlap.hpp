// Tells LLVM what `format::Premise::NoOverlap` grants: which accesses are apart, and which memory never changes.
// An access that could not be traced is left unmarked, and so may alias any other.
#pragma once

#include "format/catalog.hpp"
#include "translator/analysis/effects.hpp"

namespace rhizome::translator {

/// Turns steady scalars into kernel arguments, and lists them as the inputs of `effects`, whose instructions it uses
/// up. The arguments are named after the fields of `type`, the kernel's class.
void assumeNoOverlap(llvm::Function& kernel, KernelEffects& effects, const format::Catalog& catalog,
                     format::TypeId type);

}  // namespace rhizome::translator
