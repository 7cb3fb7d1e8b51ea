// Item variables are the device library's `thread_local`s, such as `errno`. Each work-item has its own copy.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The emitter prints an item variable as a member of a private struct, to which no ordinary pointer can point. Expects
/// optimised code. Leaves each one whose address is needed as a local of `kernel`, with an item variable that points to
/// it.
void lowerItemVariables(llvm::Function& kernel);

}  // namespace rhizome::translator
