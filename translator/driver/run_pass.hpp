// The options `--run-pass` and `--list-passes`, with which a developer looks at single passes.
#pragma once

#include <string>

namespace rhizome::translator {

/// Throws `UserError` if RHIZOME_PRINT_AFTER names no pass.
void checkPrintAfterName();

/// The stages and their passes, without a final line break.
std::string passList();

/// Reads LLVM IR, as text or bitcode, and returns what `runNamedPasses` makes of it. Throws `UserError` for bad IR.
std::string runPassesOnFile(const std::string& path, const std::string& passes, const std::string& kernel);

}  // namespace rhizome::translator
