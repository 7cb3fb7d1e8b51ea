// Decides where each `RHIZOME_SHARED` variable lives.
#pragma once

#include "format/code.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct SharedSizes {
  std::uint64_t localBytes = 0;
  std::uint64_t blockBytes = 0;
  std::vector<format::SharedVariable> checked;  ///< In a sanitized kernel: those in the block.
};

/// Expects that only `kernel` uses shared variables. Leaves those whose address does not escape in OpenCL's local
/// memory. The others go to the group's block in the buffer, so that an ordinary pointer can point to them.
SharedSizes placeSharedVariables(llvm::Function& kernel);

}  // namespace rhizome::translator
