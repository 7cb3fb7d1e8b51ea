// Compiles one file: the host compiler builds it unchanged, and its unit is added to the object.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/command.hpp"
#include "translator/pipeline/lower.hpp"

namespace rhizome::translator {

/// What the host compiler is given beyond the user's flags. A precompiled header is only valid with the same.
Words addedFlags(const CompilerCommand& command, const HostCompiler& host);

/// The unit of a parsed file, ready to be linked.
Unit packUnit(ParsedSource parsed, const KernelOptions& options);

/// Returns the host compiler's status. Throws `UserError`, and leaves no object, if translation fails.
int compileSource(const CompilerCommand& command, const std::string& source, const std::string& object,
                  const KernelOptions& options);

}  // namespace rhizome::translator
