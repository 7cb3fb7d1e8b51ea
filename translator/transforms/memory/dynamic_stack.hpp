// The dynamic part of a work-item's stack, above the fixed frames. It holds the locals whose number or size is not
// known before the launch: those of recursive functions, and variable-length arrays. What recursive calls
// save grows towards them from the other end, by lowering the limit.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

inline constexpr std::uint64_t stackWordBytes = 8;

/// If the dynamic stack holds no local, nothing points into it. Then the stacks of neighbouring work-items, the
/// *lanes*, take turns word by word, so that a GPU reads them together. The launch says how many lanes there are.
enum class StackOrder : std::uint8_t { Contiguous, Interleaved };

StackOrder stackOrderOf(const llvm::Module& module);
llvm::Value* readStackLanes(llvm::IRBuilderBase& builder);

/// The variables that hold the top of the dynamic stack and its limit. Both stay at the start of a word.
llvm::GlobalVariable* stackTop(llvm::Module& module);
llvm::GlobalVariable* stackLimit(llvm::Module& module);
bool growsStack(const llvm::Module& module);

/// Before `next`: faults unless there are `bytes` between the top and the limit.
void requireRoom(llvm::Instruction& next, llvm::Value* bytes, FaultSites& faults);

/// Moves the variable-length locals of `function`, or with `isRecursive` all its locals, to the dynamic stack.
void moveToDynamicStack(llvm::Function& function, bool isRecursive, FaultSites& faults);

}  // namespace rhizome::translator
