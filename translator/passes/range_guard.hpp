// Stops the surplus work-items of a launch that was rounded up to whole groups.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Guards only the dimensions that the kernel asks about, and returns how many that is.
std::uint32_t guardRange(llvm::Function& kernel);

}  // namespace rhizome::translator
