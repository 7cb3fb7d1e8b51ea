// What a kernel pays for beyond loads, stores and arithmetic, and the lines that bring each thing in.
#pragma once

#include "translator/explain/lines.hpp"

namespace rhizome::translator {

/// Expects a kernel's module before anything is inlined.
Findings findFeatures(llvm::Function& kernel);

}  // namespace rhizome::translator
