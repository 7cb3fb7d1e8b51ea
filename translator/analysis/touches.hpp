// The memory that one instruction reads and writes, in one form for every kind of instruction.
//
// An access of unknown length, and a pointer given to a function without a body, may reach any distance.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct Touch {
  llvm::Value* pointer;
  std::uint64_t size;  ///< 0 for any distance in either direction.
  bool isWrite;
};

/// A call of a function with a body has only those of its `byval` arguments.
llvm::SmallVector<Touch, 2> touchesOf(llvm::Instruction& instruction);

/// Whether an instruction writes numbers as such, or loads a pointer as such. Bytes may be a copy of anything, so
/// without Clang's word for the type, only the result of floating-point arithmetic counts as a number.
bool isTypedAccess(const llvm::Instruction& instruction);

/// The allocator's entry points are taken at their word, since nothing else uses its records.
bool isAllocator(const llvm::Function& function);

}  // namespace rhizome::translator
