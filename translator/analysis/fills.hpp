// Finds the stores with which every work-item overwrites an element of its own, so that a launch need not send it.
// A store is left out, and its memory sent, unless its address is linear in the ids and each way past it has a formula.
#pragma once

#include "translator/analysis/bounds.hpp"

namespace rhizome::translator {

/// Marks a write to memory that the kernel never reads.
inline constexpr llvm::StringLiteral unreadMetadata = "rhizome.unread";

/// Looks at the marked writes of `kernel`, whose inputs are arguments by now.
void addFills(llvm::Function& kernel, Bounds& bounds, format::Proof& proof);

}  // namespace rhizome::translator
