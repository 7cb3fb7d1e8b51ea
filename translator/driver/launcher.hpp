// Wraps the host's compiler and linker, as CMake's compiler launcher and linker launcher.
#pragma once

#include "translator/pipeline/lower.hpp"
#include "translator/support/process.hpp"

namespace rhizome::translator {

/// Runs the compiler command `words`, through `launcher` if that is not empty, and translates on the way whatever it
/// compiles or links. Returns its exit status.
/// With `explains`, a link describes each kernel on the standard error.
int launchCompiler(const Words& launcher, const Words& words, const KernelOptions& options, bool explains);

}  // namespace rhizome::translator
