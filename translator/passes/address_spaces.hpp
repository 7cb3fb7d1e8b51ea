// Moves an object out of the heap's address space, where every pointer to it can be seen.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The objects in `candidates` whose address is only ever used to read, write and compare within them.
/// Objects that one pointer may choose between qualify together or not at all.
llvm::SetVector<llvm::Value*> confinedObjects(llvm::ArrayRef<llvm::Value*> candidates);

/// Retypes confined `objects`, and the pointers derived from them, as pointers into `addressSpace`.
void moveToAddressSpace(llvm::ArrayRef<llvm::Value*> objects, unsigned addressSpace);

}  // namespace rhizome::translator
