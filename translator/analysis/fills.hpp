// Finds fills: stores by which every work-item overwrites its own element of an array that nothing reads. A launch need
// not upload those elements. A store counts only if its address is linear in the ids, and each branch that could skip
// it has a formula.
#pragma once

#include "translator/analysis/bounds.hpp"

namespace rhizome::translator {

/// Marks a write to memory that the kernel never reads.
inline constexpr llvm::StringLiteral unreadMetadata = "rhizome.unread";

/// Adds the fills among the writes with `unreadMetadata` to `proof`. Expects the kernel's inputs to be arguments.
void addFills(llvm::Function& kernel, Bounds& bounds, format::Proof& proof);

}  // namespace rhizome::translator
