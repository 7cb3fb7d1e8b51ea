// Decides where each local that is still in memory lives. If its address does not escape, it is an OpenCL private
// variable. Otherwise it goes on the work-item's stack, which is part of the buffer, so that any pointer may point to
// it.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Bytes for each work-item. PoCL keeps the private memory of a whole group on one thread's stack.
inline constexpr std::uint64_t privateBudget = 6 << 10;

std::uint64_t sizeOfLocal(const llvm::AllocaInst& local);

/// As many of `locals` as fit in `room`.
llvm::SmallVector<llvm::Value*> smallestLocals(llvm::SmallVector<llvm::AllocaInst*> locals, std::uint64_t room);

/// Those of `locals` that can be private variables just as they are. Takes their bytes from `room`.
llvm::SetVector<llvm::Value*> plainPrivateLocals(llvm::ArrayRef<llvm::AllocaInst*> locals, std::uint64_t& room);

/// Expects legal operations, no recursion, and locals of fixed size. Leaves only private locals. Returns the bytes of
/// stack that the others need.
std::uint64_t placeLocals(llvm::Function& kernel);

/// The size of the kernel function's own private variables, once they are placed.
std::uint64_t privateBytesOf(llvm::Function& kernel);

}  // namespace rhizome::translator
