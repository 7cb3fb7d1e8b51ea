// Proves that indices into arrays stay within them. An array's type is no proof: Clang does not check an array that is
// the last member of its class, since it may stand for a longer one.
#pragma once

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

/// The GEPs in `functions` whose variable indices provably stay within their arrays, or one past the end.
llvm::DenseSet<const llvm::Value*> findInBoundsIndexing(const FunctionSet& functions);

}  // namespace rhizome::translator
