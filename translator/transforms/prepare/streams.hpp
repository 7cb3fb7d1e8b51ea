// Fits the device library's streams to what a program, and then each kernel, does with them.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects the front end's IR. Removes `std::cin.tie(...)` and `std::cin.exceptions(...)`, which affect only reading,
/// and leaves `std::cin` undefined, so that any other use of it is refused.
void dropInputSetup(llvm::Module& module);

/// Expects one kernel's module. Replaces each call of "rhizome.uses.NAME" with whether the module calls
/// "rhizome.notes.NAME", and removes the branches that this rules out ("stdlib-cl/streams/features.hpp").
/// `mayBeGivenConsole` says whether the kernel's objects may refer to `std::cout`, `cerr` or `clog`.
void foldStreamFeatures(llvm::Module& module, llvm::function_ref<bool()> mayBeGivenConsole);

}  // namespace rhizome::translator
