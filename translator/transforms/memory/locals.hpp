// Decides where each local that is still in memory lives. If its address does not escape, it is an OpenCL private
// variable. Otherwise it goes on the work-item's stack, which is part of the buffer, so that any pointer may point to
// it.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects legal operations, no recursion, and locals of fixed size. Leaves only private locals. Returns the bytes of
/// stack that the others need.
std::uint64_t placeLocals(llvm::Function& kernel);

/// The size of the kernel function's own private variables, once they are placed.
std::uint64_t privateBytesOf(llvm::Function& kernel);

}  // namespace rhizome::translator
