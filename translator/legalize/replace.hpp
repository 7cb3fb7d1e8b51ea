// The loop that most lowerings share: look at each instruction of one class, and put something else in its place.
#pragma once

#include <llvm/Analysis/InstSimplifyFolder.h>

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

/// Builds in front of an instruction, and skips what is plainly redundant, such as `x | 0`.
class SimplifyingBuilder : public llvm::IRBuilder<llvm::InstSimplifyFolder> {
 public:
  explicit SimplifyingBuilder(llvm::Instruction& before)
      : IRBuilder(before.getContext(), llvm::InstSimplifyFolder(before.getDataLayout())) {
    SetInsertPoint(&before);
  }
};

/// Erases `old`, and hands its uses and name to `replacement`.
inline void replaceInstruction(llvm::Instruction& old, llvm::Value& replacement) {
  if (llvm::isa<llvm::Instruction>(replacement) && !replacement.hasName()) replacement.takeName(&old);
  if (!old.use_empty()) old.replaceAllUsesWith(&replacement);
  old.eraseFromParent();
}

/// `lower` returns the replacement, or null to keep the instruction.
template <class Kind>
void replaceEach(llvm::Function& function, llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, Kind&)> lower) {
  for (Kind* instruction : instructionsIn<Kind>(function)) {
    SimplifyingBuilder builder(*instruction);
    if (llvm::Value* replacement = lower(builder, *instruction)) replaceInstruction(*instruction, *replacement);
  }
}

/// Whether OpenCL has an integer type of this width, `bool` aside.
inline bool isMachineWidth(std::uint64_t bits) { return bits == 8 || bits == 16 || bits == 32 || bits == 64; }

}  // namespace rhizome::translator
