// Finds the untyped storage, such as arrays of bytes, in which a kernel may read or construct objects that hold
// pointers. The runtime must search that storage for pointers to relocate.
//
// If a marked pointer cannot be traced, any storage that the kernel reaches may be meant. A local or shared variable is
// left out, unless it is copied from or to other memory.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

format::StorageUse findStorageUse(const llvm::Function& kernel);

}  // namespace rhizome::translator
