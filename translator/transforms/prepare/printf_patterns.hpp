// Tells the device library which conversions a kernel's `printf` patterns have, so that the code for others is dropped.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects a module with only what its kernel reaches, and parameters that are not in memory. Leaves a constant in
/// place of each `patternCharacters` ("stdlib-cl/text/format.cpp"). If any pattern is not a literal, it has every bit.
void foldPatternCharacters(llvm::Module& module);

}  // namespace rhizome::translator
