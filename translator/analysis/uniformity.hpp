// Uniformity analysis: whether all work-items of a group are sure to reach the same barriers.
//
// A value is uniform only if it is computed from constants, arguments, the group's ids and memory that no work-item can
// be changing. A barrier is not uniform if it depends on any other value, or lies outside the kernel function.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Whether no barrier depends on a condition that may differ within a group, as long as no work-item fails. Expects
/// code that is only inlined, since optimisation can merge values in ways that hide their uniformity.
bool areBarriersUniform(llvm::Function& kernel);

}  // namespace rhizome::translator
