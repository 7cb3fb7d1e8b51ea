// Keeps locals in private memory although pointers to them pass through calls or other locals, or are mixed with
// pointers into the buffer. Such a pointer stays a number, but one that is too large to be an offset into the buffer.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects legal operations, and recursion that has not been lowered. Takes the locals that have one instance at a time
/// and do not escape, if private memory has room. An access that may also mean the buffer tests its address.
void privatizeLocals(llvm::Function& kernel);

}  // namespace rhizome::translator
