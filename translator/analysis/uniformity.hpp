// Whether the items of a group are sure to stay together at their barriers.
//
// A value is the same for all items only if it is made of constants, arguments, the group's ids and memory that no
// item can be changing. A barrier that depends on any other, or that lies outside the kernel's function, is not
// uniform.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Whether no barrier depends on a condition that may differ within a group, as long as no item fails. Expects
/// flattened code, since optimising can merge equal values in a way that hides this.
bool areBarriersUniform(llvm::Function& kernel);

}  // namespace rhizome::translator
