// Decides where each local that is still in memory lives. If its address stays in sight, it is an OpenCL private
// variable. Otherwise it goes on the item's stack, which is part of the heap, so that any pointer may point to it.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects legal operations and locals of fixed size, outside recursion. Returns the size of the fixed frames.
std::uint64_t placeLocals(llvm::Function& kernel);

/// The size of the kernel function's own private variables, once they are placed.
std::uint64_t privateBytesOf(llvm::Function& kernel);

}  // namespace rhizome::translator
