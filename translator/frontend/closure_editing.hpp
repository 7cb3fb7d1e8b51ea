// The changes to a finished closure for which Clang has no interface.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// Keeps only the captures with these indices, in this order, and forgets the closure's layout. Uses of the others
/// become constants. Returns false, with the work half done, if one of them is used and has no constant value.
bool keepCaptures(const clang::LambdaExpr& lambda, llvm::ArrayRef<unsigned> kept);

/// An empty class takes no space as a base or as a `[[no_unique_address]]` member. One that is not POD lends its tail
/// padding.
void setLayoutTraits(const clang::CXXRecordDecl& closure, bool isEmpty, bool isPod);

/// Lays `closure` out, and sets where its tail padding begins.
void setDataSize(const clang::CXXRecordDecl& closure, std::uint64_t bytes);

/// Has the initializer of `variable` evaluated again, when its value is next needed.
void forgetValue(const clang::VarDecl& variable);

}  // namespace rhizome::translator
