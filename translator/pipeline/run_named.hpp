// Runs passes by name on bare IR, for `--run-pass` and for tests.
#pragma once

#include "format/types.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Throws `UserError` unless a pass or a stage has this name.
void requirePass(llvm::StringRef name);

/// Each stage's name on a line, followed by its passes, indented.
std::string listPasses();

/// Runs the comma-separated passes or stages in `names`, which may be empty. Returns the resulting IR, or OpenCL C
/// after "emit-opencl", followed by comments with what the passes recorded for the runtime.
///
/// The kernel is the function `kernel` if that is given. Otherwise it is the extracted kernel, the front end's first
/// entry, or the first function with a body. IR has no type tables, so passes see only the fields of `types`, whose
/// first is the kernel's class. Throws `UserError` for an unknown name.
std::string runNamedPasses(llvm::Module& module, llvm::StringRef names, llvm::StringRef kernel = "",
                           std::vector<format::Type> types = {});

}  // namespace rhizome::translator
