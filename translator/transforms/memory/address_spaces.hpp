// Moves objects out of the buffer into OpenCL's private or local memory. That is possible only if their address does
// not escape, since every other pointer is an offset into the buffer.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The objects in `candidates` whose address is only used to read, write and compare within them. If a phi or select
/// chooses between objects, all of them qualify or none does.
llvm::SetVector<llvm::Value*> confinedObjects(llvm::ArrayRef<llvm::Value*> candidates);

/// Retypes confined `objects`, and the pointers derived from them, as pointers into `addressSpace`.
void moveToAddressSpace(llvm::ArrayRef<llvm::Value*> objects, unsigned addressSpace);

}  // namespace rhizome::translator
