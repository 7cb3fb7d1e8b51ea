// The device library's `thread_local` variables, such as `errno`, belong to the work-item.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The emitter keeps such a variable in a register, which has no address. One whose address is needed becomes a local
/// of `kernel`, and the item's variable points to that.
void giveItemVariablesAddresses(llvm::Function& kernel);

}  // namespace rhizome::translator
