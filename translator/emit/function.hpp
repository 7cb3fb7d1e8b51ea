// Writes one function: its signature, its arrays and its statements.
#pragma once

#include "translator/emit/program.hpp"

namespace rhizome::translator {

/// Expects that all it calls has been written. Records in `program` what its callers must pass.
std::string writeFunction(llvm::Function& function, bool isKernel, ProgramScope& program);

}  // namespace rhizome::translator
