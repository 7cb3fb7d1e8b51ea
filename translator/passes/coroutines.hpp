// A coroutine becomes a frame on the heap and plain functions, which it calls through pointers.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// LLVM would do this while optimising, which is too late for the new functions to get ids.
void splitCoroutines(llvm::Module& module);

}  // namespace rhizome::translator
