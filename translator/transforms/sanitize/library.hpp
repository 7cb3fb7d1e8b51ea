// How the passes of this folder call "stdlib-cl/sanitizer".
//
// Until a kernel has been optimised, they call declarations that stand in for those functions. LLVM then neither
// inlines a check, nor takes it to change the program's memory.
#pragma once

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

enum class SanitizerEffects : std::uint8_t { None, OnShadow, Any };

/// Calls "support.sanitizer.NAME". Converts pointers and integers to the types of its parameters.
llvm::CallInst* callSanitizer(llvm::IRBuilderBase& builder, llvm::StringRef name,
                              llvm::ArrayRef<llvm::Value*> arguments = {},
                              SanitizerEffects effects = SanitizerEffects::OnShadow);

/// The functions that run as a part of the program: all that the kernel reaches, but the allocator and the sanitizer.
FunctionSet sanitizedFunctions(llvm::Function& kernel);

/// Whether `pointer` leads into the launch's own records or into an item variable, which no other pointer reaches.
bool isInternalPointer(const llvm::Value& pointer);

/// Expects the device library. Leaves its `isSanitized()` a constant, and if that is false, nothing that would keep the
/// sanitizer's functions in a kernel.
void selectSanitizer(llvm::Module& module);

/// Expects all calls of the sanitizer in place. Leaves only the functions of it that they need, and faults that record
/// their calls.
void sealSanitizer(llvm::Module& module);

/// Expects optimised code. Leaves calls of the real functions.
void bindSanitizer(llvm::Module& module);

}  // namespace rhizome::translator
