// Stops the surplus work-items of a launch that was rounded up to whole groups.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Guards only the dimensions that the kernel asks about, and returns how many that is. A dimension that is not a
/// constant may be any. Narrow ids fit in 32 bits, in which a GPU compares faster.
std::uint32_t guardRange(llvm::Function& kernel, bool hasNarrowIds = false);

}  // namespace rhizome::translator
