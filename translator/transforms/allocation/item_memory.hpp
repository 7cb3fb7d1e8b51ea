// Lays out a work-item's own memory ("format/item_memory.hpp"), and rewrites each access that may go there.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Function attribute of a kernel whose item memory is to lie in the buffer, where it can have any size.
inline constexpr llvm::StringLiteral bufferHeapAttribute = "rhizome-buffer-heap";

/// Whether `placeItemMemory` would give the kernel a heap of a fixed size in private memory.
bool getsPrivateHeap(llvm::Function& kernel);

struct ItemMemory {
  bool hasHeap = false;
  std::uint64_t privateHeapBytes = 0;
};

/// Expects legal operations, fault sites and no recursion. If item memory is private, moves the marked locals whose
/// address is needed there, while they fit. Leaves no access through an address in item memory.
ItemMemory placeItemMemory(llvm::Function& kernel);

}  // namespace rhizome::translator
