// Links the device library (stdlib-cl) into a program.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects the front end's IR. Leaves the library's definitions in place of the program's own, since a host's `operator
/// new` is of no use on a device.
void linkDeviceLibrary(llvm::Module& module);

/// The library's "support.NAME" functions. Later passes add calls of them, so they must be kept even while unused.
llvm::SmallVector<llvm::GlobalValue*> supportFunctions(llvm::Module& module);

/// Erases the unused ones whose names end in ".early". Only passes before the optimiser add calls of those, and each
/// would take as long to optimise as a small kernel.
void dropEarlySupport(llvm::Module& module);

}  // namespace rhizome::translator
