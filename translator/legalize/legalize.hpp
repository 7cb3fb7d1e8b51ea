// Rewrites what LLVM can say and OpenCL C cannot.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// Expects optimised x86-64 IR in one address space, without exceptions, variadic functions or indirect calls.
/// Leaves only the types, operations and intrinsics that the emitter prints, and naturally aligned accesses.
void legalizeOperations(llvm::Module& module);

/// Leaves every function's control flow reducible. Runs last.
void legalizeControlFlow(llvm::Module& module);

}  // namespace rhizome::translator
