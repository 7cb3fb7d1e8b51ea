// Finds the cycles in which a work-item may stay for long, or for ever.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct LongLoop {
  llvm::BasicBlock* start;           ///< Every turn passes through it.
  bool isNatural;                    ///< The cycle has no other entrance, so `start` is the header of an `llvm::Loop`.
  std::uint32_t turns;               ///< What one turn counts as: itself, and those of the short loops inside it.
  const llvm::DILocation* location;  ///< In the user's code; null if it has no line there.
};

using LongLoops = llvm::MapVector<llvm::Function*, llvm::SmallVector<LongLoop>>;

/// Expects no recursion. Lists each cycle that `kernel` reaches, unless it provably ends within a few hundred turns.
/// It leaves out the library's loops that fill in printed text, which end, and would leave garbage if they were cut
/// off; and the sanitizer's.
LongLoops findLongLoops(llvm::Function& kernel);

}  // namespace rhizome::translator
