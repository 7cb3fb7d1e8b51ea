// Finds the members that are marked `RHIZOME_TRANSIENT`, and instantiates `detail::manageLifetime<T>` for their types.
#pragma once

#include "translator/frontend/array_listers.hpp"

namespace rhizome::translator {

bool isTransient(const clang::FieldDecl& member);

/// Leaves out the types that this file cannot construct or destroy, since they own an incomplete class. Instantiation
/// may add to `classes`.
std::vector<HostFunction> instantiateLifetimeManagers(clang::Sema& sema,
                                                      const std::vector<const clang::CXXRecordDecl*>& classes);

/// Whether instantiating the destructor of `type` may need a class that is only declared, as for a `unique_ptr<Impl>`.
bool ownsIncompleteClass(clang::QualType type);

}  // namespace rhizome::translator
