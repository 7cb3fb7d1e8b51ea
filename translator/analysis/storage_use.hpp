// Finds the untyped storage in which a kernel may read or leave objects with pointers, from the front end's marks.
//
// Storage whose pointer cannot be traced may be any that the kernel reaches. Only storage that is traced to a local or
// shared variable, and is not copied from or to anything else, is left out.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

format::StorageUse findStorageUse(const llvm::Function& kernel);

}  // namespace rhizome::translator
