// Settles whose definition counts where the program and the device library have the same name.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Edits `library` so that linking it over `program` replaces only the definitions that it should.
void applyPrecedence(llvm::Module& program, llvm::Module& library);

}  // namespace rhizome::translator
