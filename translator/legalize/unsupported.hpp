// Refuses, at the user's line, any operation that no earlier pass could express in OpenCL C.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Instruction;
class Module;
}  // namespace llvm

namespace rhizome::translator {

/// Expects all other legalization to be done. Throws a `UserError` with every such line, or changes nothing.
void refuseUnsupported(const llvm::Module& module);

/// The C++ name of a floating-point type that `instruction` uses and no pass lowers; empty if there is none.
llvm::StringRef foreignFloatIn(const llvm::Instruction& instruction);

/// Throws the error for an instruction that no device can execute.
[[noreturn]] void refuseOperation(const llvm::Instruction& instruction);

}  // namespace rhizome::translator
