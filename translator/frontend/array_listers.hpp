// Instantiates `detail::listArrays<T>`, the lister of `T`, for each class with a specialization of `rhizome::Arrays`.
#pragma once

#include "format/types.hpp"
#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// A function that the runtime calls on the host, for the objects of one type.
struct HostFunction {
  clang::QualType type;
  const clang::FunctionDecl* function = nullptr;
  format::SymbolId format::Type::* symbol = nullptr;  ///< Where the type's table names it, if anywhere.
  bool isOptional = false;                            ///< It is left out if it cannot run on the host.
};

/// Instantiates and defines `pattern<type>`. Null if that fails.
const clang::FunctionDecl* instantiateFor(clang::QualType type, clang::FunctionTemplateDecl& pattern,
                                          clang::SourceLocation location, clang::Sema& sema);

/// Tries all of `classes`, since another file may describe one that this file does not. Instantiation may add to them.
std::vector<HostFunction> instantiateArrayListers(clang::Sema& sema,
                                                  const std::vector<const clang::CXXRecordDecl*>& classes);

}  // namespace rhizome::translator
