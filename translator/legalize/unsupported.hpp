// Refuses, at the user's line, any operation that no earlier pass could express in OpenCL C.
#pragma once

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace rhizome::translator {

/// Expects all other legalization to be done. Throws `UserError` or changes nothing.
void refuseUnsupported(const llvm::Function& function);

/// Throws the error for an instruction that no device can execute.
[[noreturn]] void refuseOperation(const llvm::Instruction& instruction);

}  // namespace rhizome::translator
