// Splits each coroutine into a frame on the heap and plain functions, which are called through pointers.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects Clang's coroutine intrinsics, and leaves none. LLVM would do this while optimising, which is too late for
/// the new functions to get ids.
void splitCoroutines(llvm::Module& module);

}  // namespace rhizome::translator
