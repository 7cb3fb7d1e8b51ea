// Tells the runtime what to pass for each argument that a kernel reads.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// `reader` is an `arg.NAME` declaration.
format::Argument describeArgument(const llvm::Function& reader);

}  // namespace rhizome::translator
