// Proves that indices into arrays stay within them. A type is no proof: the last member of a class has no check, and
// may stand for a longer array.
#pragma once

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

/// The steps in `functions` of which a check, a condition or a loop keeps every varying index within its array, or
/// at the end of it. A step that cannot be proved is left out.
llvm::DenseSet<const llvm::Value*> findBoundedSteps(const FunctionSet& functions);

}  // namespace rhizome::translator
