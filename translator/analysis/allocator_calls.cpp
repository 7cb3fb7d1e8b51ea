// The functions are known by their names alone, since passes change their parameters.
#include "translator/analysis/allocator_calls.hpp"

#include <llvm/ADT/StringSwitch.h>

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

std::optional<AllocatorEntry> allocatorEntryOf(const llvm::Function& function) {
  llvm::StringRef symbol = function.getName();
  unsigned length = 0;
  if (!symbol.consume_front("_ZN7rhizome6device") || symbol.consumeInteger(10, length)) return std::nullopt;
  return llvm::StringSwitch<std::optional<AllocatorEntry>>(symbol.take_front(length))
      .Case("allocate", AllocatorEntry::Allocate)
      .Case("release", AllocatorEntry::Release)
      .Cases("allocateInArena", "allocateAlignedInArena", AllocatorEntry::AllocateInArena)
      .Case("releaseInArena", AllocatorEntry::ReleaseInArena)
      .Case("allocateForItem", AllocatorEntry::AllocateForItem)
      .Case("releaseForItem", AllocatorEntry::ReleaseForItem)
      .Default(std::nullopt);
}

bool isItemHeap(const llvm::Function& function) {
  const std::optional<AllocatorEntry> entry = allocatorEntryOf(function);
  return !function.isDeclaration() &&
         (entry == AllocatorEntry::AllocateForItem || entry == AllocatorEntry::ReleaseForItem);
}

bool isCallOf(const llvm::Value& value, AllocatorEntry entry) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
  return call && call->getCalledFunction() && allocatorEntryOf(*call->getCalledFunction()) == entry;
}

llvm::SmallVector<llvm::CallBase*> callsOf(llvm::Module& module, AllocatorEntry entry) {
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::Function& function : module)
    if (allocatorEntryOf(function) == entry) calls.append(callsOf(&function));
  return calls;
}

}  // namespace rhizome::translator
