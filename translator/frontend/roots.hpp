// Finds what a file asks to have translated: the instances of the templates in "rhizome/detail/roots.hpp".
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

struct FoundRoot {
  clang::QualType type;
  const clang::VarDecl* variable = nullptr;    ///< Null for a kernel that no launch names.
  clang::QualType kernel = {};                 ///< The user's type, which `type` may wrap in `Each`.
  const clang::FunctionDecl* entry = nullptr;  ///< `enter<type>`, instantiated.
};

/// Also takes those of `candidates` that are kernel classes. Reports a launched class with a `gpuMethod` and no mark.
std::vector<FoundRoot> findRoots(clang::Sema& sema, llvm::ArrayRef<clang::Decl*> candidates);

}  // namespace rhizome::translator
