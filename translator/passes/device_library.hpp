// Links the device library (stdlib-cl) into a program.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The library's definitions replace the program's own: a host's `operator new` is of no use on a device.
void linkDeviceLibrary(llvm::Module& module);

/// The library functions that late passes add calls to, and that must outlive optimisation for their sake.
llvm::SmallVector<llvm::GlobalValue*> supportFunctions(llvm::Module& module);

}  // namespace rhizome::translator
