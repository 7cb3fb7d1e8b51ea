// Refuses, at the user's line, whatever no lowering could turn into OpenCL.
#pragma once

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace rhizome::translator {

void refuseLeftovers(const llvm::Function& function);

/// Throws the error for an instruction that no device can execute.
[[noreturn]] void refuseOperation(const llvm::Instruction& instruction);

}  // namespace rhizome::translator
