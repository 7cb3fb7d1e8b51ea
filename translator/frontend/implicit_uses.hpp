// Finds what a function does to objects that its IR does not show: the members that it uses without naming them, as in
// a copy of a whole object, and the classes that it casts to derived ones.
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Leaves `usedFieldsMetadata` and `downcastsMetadata` on `function`, the IR of `written`.
/// Returns the types that it throws.
std::vector<clang::QualType> recordImplicitUses(llvm::Function& function, const clang::FunctionDecl& written,
                                                const TypeTable& types);

}  // namespace rhizome::translator
