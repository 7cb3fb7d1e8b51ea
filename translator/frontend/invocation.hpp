// The options with which Clang reads a source file. The passes depend on the IR that these produce.
#pragma once

#include <memory>

#include "translator/frontend/frontend.hpp"

namespace clang {
class CompilerInvocation;
class DiagnosticsEngine;
}  // namespace clang

namespace rhizome::translator {

/// Null if Clang refuses the flags, which it reports to `diagnostics`.
std::shared_ptr<clang::CompilerInvocation> createInvocation(const Source& source,
                                                            clang::DiagnosticsEngine& diagnostics);

}  // namespace rhizome::translator
