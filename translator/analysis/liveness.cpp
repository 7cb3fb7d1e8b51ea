// Walks the flow graph backwards from each use to the definition.
#include "translator/analysis/liveness.hpp"

namespace rhizome::translator {
namespace {

/// Walks back from each use of `value` to the block that defines it, which is null for a parameter.
void markLive(llvm::Value& value, const llvm::BasicBlock* home, LiveValues& live) {
  llvm::SmallVector<llvm::BasicBlock*> pending;
  for (const llvm::Use& use : value.uses()) {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
    pending.push_back(phi ? phi->getIncomingBlock(use) : llvm::cast<llvm::Instruction>(use.getUser())->getParent());
  }
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> seen;
  while (!pending.empty()) {
    llvm::BasicBlock* block = pending.pop_back_val();
    if (block == home || !seen.insert(block).second) continue;
    if (const auto wanted = live.find(block); wanted != live.end()) wanted->second.push_back(&value);
    llvm::append_range(pending, llvm::predecessors(block));
  }
}

}  // namespace

LiveValues liveInto(llvm::Function& function, llvm::ArrayRef<llvm::BasicBlock*> blocks) {
  LiveValues live;
  for (llvm::BasicBlock* block : blocks) live.try_emplace(block);
  for (llvm::Argument& parameter : function.args()) markLive(parameter, nullptr, live);
  for (llvm::Instruction& instruction : llvm::instructions(function))
    markLive(instruction, instruction.getParent(), live);
  return live;
}

}  // namespace rhizome::translator
