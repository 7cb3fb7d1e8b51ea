// Finds what a file asks to have translated: the instances of the templates in "rhizome/detail/roots.hpp".
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

struct FoundRoot {
  clang::QualType type;
  const clang::VarDecl* variable = nullptr;      ///< Null for a kernel that no launch names.
  const clang::CXXRecordDecl* kernel = nullptr;  ///< The user's class, which `type` may wrap in `Each`.
  const clang::FunctionDecl* entry = nullptr;    ///< `enter<type>`, instantiated.
};

/// Also takes those of `candidates` that are kernel classes. Reports a launched class that is not annotated.
std::vector<FoundRoot> findRoots(clang::Sema& sema, llvm::ArrayRef<clang::Decl*> candidates);

}  // namespace rhizome::translator
