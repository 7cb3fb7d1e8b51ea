// Gives shared variables their places.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct SharedSizes {
  std::uint64_t localBytes = 0;
  std::uint64_t blockBytes = 0;
};

/// A variable whose address stays in sight goes to OpenCL's local memory. Any other goes to the group's block in the
/// heap, so that no pointer needs a tag. Expects that only `kernel` uses them.
SharedSizes placeSharedVariables(llvm::Function& kernel);

}  // namespace rhizome::translator
