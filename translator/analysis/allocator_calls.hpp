// Finds the calls of the device's allocator ("stdlib-cl/allocator.hpp").
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

enum class AllocatorEntry : std::uint8_t {
  Allocate,  ///< These two take a `format::BlockScope`. They are inlined once that is settled, which leaves the others.
  Release,
  AllocateInArena,
  ReleaseInArena,
  AllocateForItem,
  ReleaseForItem,
};

inline constexpr unsigned blockScopeArgument = 3;

/// Nothing if `function` is not the allocator's.
std::optional<AllocatorEntry> allocatorEntryOf(const llvm::Function& function);

/// Whether it is one of the last two.
bool isItemHeap(const llvm::Function& function);

/// Whether `value` is a call of `entry`.
bool isCallOf(const llvm::Value& value, AllocatorEntry entry);

llvm::SmallVector<llvm::CallBase*> callsOf(llvm::Module& module, AllocatorEntry entry);

}  // namespace rhizome::translator
