// Describes the memory that an instruction reads and writes, in one form for every kind of instruction.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct MemoryAccess {
  llvm::Value* pointer;
  std::uint64_t size;  ///< 0 for any distance in either direction.
  bool isWrite;
};

/// The bytes that a load or a store accesses.
std::uint64_t accessSize(const llvm::Instruction& access);

/// For a call of a function with a body, lists only the copies of its `byval` arguments.
llvm::SmallVector<MemoryAccess, 2> memoryAccessesOf(llvm::Instruction& instruction);

/// Whether an instruction provably stores a number or loads a pointer, and does not just copy bytes that may be either.
/// Without Clang's alias metadata, only the result of floating-point arithmetic counts as a number.
bool isTypedAccess(const llvm::Instruction& instruction);

/// Whether `function` allocates or frees. Analyses do not look inside, since no other code uses the allocator's data.
bool isAllocator(const llvm::Function& function);

}  // namespace rhizome::translator
