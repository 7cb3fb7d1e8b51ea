// Gives the blocks that stay with their work-item to the item's own heap ("format/item_memory.hpp").
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Function attribute of a kernel that allocates or sorts. The passes of this folder leave any other alone.
inline constexpr llvm::StringLiteral localizedAttribute = "rhizome-localized";

/// Expects nothing inlined. Inlines as LLVM would, and then, within a budget, the calls that allocate for a local or
/// that sort. That tells a local container from a member of the same type, and lets its pointers become registers.
void inlineAllocations(llvm::Function& kernel);

/// Expects the above. Leaves each allocation and release as a call of the heap that it needs, marks the locals and
/// pointers that stay with their item, and makes the atomic operations on all such memory plain.
void findItemBlocks(llvm::Function& kernel);

}  // namespace rhizome::translator
