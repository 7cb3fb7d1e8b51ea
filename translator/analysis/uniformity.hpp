// Whether the items of a group are sure to stay together at their barriers.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Whether no barrier depends on a condition that may differ within a group, as long as no item fails. Expects
/// flattened code, since optimising can merge equal values in a way that hides this.
bool areBarriersUniform(llvm::Function& kernel);

}  // namespace rhizome::translator
