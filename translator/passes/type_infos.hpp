// The type_info of `int`, of `const char*` and of most standard classes is in the host's libstdc++ alone.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Defines each type_info that the program only declares, from its name. A class is taken to have no bases.
void defineMissingTypeInfos(llvm::Module& module);

/// The calls that make an exception. Their arguments are the object, its type_info and its destructor.
llvm::SmallVector<llvm::CallBase*> exceptionMakers(llvm::Module& module);

/// Leaves the key of a described type on the type_info of each type that `module` throws, and on no other.
void noteThrownTypes(llvm::Module& module, const format::Catalog& catalog);

}  // namespace rhizome::translator
