// Instantiates what `deserialize` needs for the types that it may make ("rhizome/detail/loading.hpp"), so that a
// program which only reads an image has vtables and control blocks for all that it may find there.
#pragma once

#include "translator/frontend/array_listers.hpp"
#include "translator/frontend/roots.hpp"

namespace rhizome::translator {

/// Nothing unless one of `roots` is a `detail::Loaded`. Instantiation may add to `classes`.
std::vector<HostFunction> instantiateForLoading(clang::Sema& sema, llvm::ArrayRef<FoundRoot> roots,
                                                const std::vector<const clang::CXXRecordDecl*>& classes);

}  // namespace rhizome::translator
