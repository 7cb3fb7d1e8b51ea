// Instantiates `detail::listArrays<T>`, the lister of `T`, for each class with a specialization of `rhizome::Arrays`.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

struct ArrayLister {
  clang::QualType type;
  const clang::FunctionDecl* function = nullptr;
};

/// Tries all of `classes`, since another file may describe one that this file does not. Instantiation may add to them.
std::vector<ArrayLister> instantiateArrayListers(clang::Sema& sema,
                                                 const std::vector<const clang::CXXRecordDecl*>& classes);

}  // namespace rhizome::translator
