// Provides the `std::type_info` objects that `catch` and `dynamic_cast` need on a device. Those of `int`, of `const
// char*` and of most standard classes are defined only in the host's libstdc++.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects the linked program. Leaves a definition, made from its name, for each type_info that was only declared. A
/// class is assumed to have no bases.
void defineMissingTypeInfos(llvm::Module& module);

/// The calls that make an exception. Their arguments are the object, its type_info and its destructor.
llvm::SmallVector<llvm::CallBase*> exceptionMakers(llvm::Module& module);

/// Expects only reachable code. Leaves a type key on the type_info of each described type that `module` throws, and on
/// no other.
void markThrownTypes(llvm::Module& module, const format::Catalog& catalog);

}  // namespace rhizome::translator
