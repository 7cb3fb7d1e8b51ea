// Lets a local `std::mt19937` or `std::mt19937_64` renew each word of its state only when it is drawn. The draws are
// the same, but the state between them is not, so nothing else may see it.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects code that has not been inlined. Does so if every engine of the type that the kernel draws from is in a local
/// that does not escape, and is only seeded and drawn from.
void renewTwistersLazily(llvm::Module& module);

}  // namespace rhizome::translator
