// Turns an item's small blocks of constant size into locals, and those into registers where it can. A vector that a
// short loop fills has constant sizes once that loop is unrolled.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// How `std::sort` asks whether its length is a constant ("stdlib-cl/include/bits/stl_algo.h").
inline constexpr llvm::StringLiteral constantTestName = "llvm.is.constant.i64";

/// Keeps LLVM's optimiser from changing the parameters of the item heap's functions, and from concluding that a length
/// is not constant before `promoteItemBlocks` has tried.
void preparePromotion(llvm::Module& module);

/// Expects optimised code, and undoes `preparePromotion`. Returns whether the code should be optimised again.
bool promoteItemBlocks(llvm::Module& module);

}  // namespace rhizome::translator
