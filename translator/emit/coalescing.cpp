// Merges a phi with each incoming value whose live range does not interfere.
#include "translator/emit/coalescing.hpp"

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// Where a value is still needed. A use inside a folded expression counts where that expression is written.
class LiveRange {
 public:
  LiveRange(const llvm::Instruction& value, const FoldedValues& folded) : value_(&value) {
    for (const llvm::Use& direct : value.uses()) {
      const llvm::Use* use = &direct;
      while (folded.contains(use->getUser())) use = &*use->getUser()->use_begin();
      const auto* user = llvm::cast<llvm::Instruction>(use->getUser());
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
      addUse(phi ? *phi->getIncomingBlock(*use)->getTerminator() : *user);
    }
  }

  /// Whether assigning `other` to the same variable would destroy this value.
  bool isClobberedBy(const llvm::Instruction& other) const {
    const llvm::BasicBlock* block = other.getParent();
    const bool sameBlock = block == value_->getParent();
    if (llvm::isa<llvm::PHINode>(other)) return sameBlock ? llvm::isa<llvm::PHINode>(value_) : liveIn_.contains(block);
    if (sameBlock && other.comesBefore(value_)) return false;
    const llvm::Instruction* last = lastUse_.lookup(block);
    return last && other.comesBefore(last);
  }

 private:
  void addUse(const llvm::Instruction& first) {
    llvm::SmallVector<const llvm::Instruction*> pending{&first};
    while (!pending.empty()) {
      const llvm::Instruction* user = pending.pop_back_val();
      const llvm::BasicBlock* block = user->getParent();
      const llvm::Instruction*& last = lastUse_[block];
      if (!last || last->comesBefore(user)) last = user;
      if (block == value_->getParent() || !liveIn_.insert(block).second) continue;
      for (const llvm::BasicBlock* before : llvm::predecessors(block)) pending.push_back(before->getTerminator());
    }
  }

  const llvm::Instruction* value_;
  llvm::DenseSet<const llvm::BasicBlock*> liveIn_;
  /// The terminator, in a block that the value outlives.
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::Instruction*> lastUse_;
};

class Coalescer {
 public:
  Coalescer(const llvm::Function& function, const FoldedValues& folded) : folded_(folded) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (instruction.use_empty() && !llvm::isa<llvm::PHINode>(instruction)) continue;
      if (folded.contains(&instruction) || isKernelArgument(instruction) || llvm::isa<llvm::AllocaInst>(instruction))
        continue;
      webOf_[&instruction] = webs_.size();
      webs_.push_back({&instruction});
    }
  }

  void join(const llvm::PHINode& phi, const llvm::Value& incoming) {
    if (!webOf_.contains(&incoming)) return;
    const auto [kept, merged] = std::minmax({webOf_.at(&phi), webOf_.at(&incoming)});
    if (kept == merged || interfere(webs_[kept], webs_[merged])) return;
    for (const llvm::Instruction* member : webs_[merged]) webOf_[member] = kept;
    webs_[kept].append(std::exchange(webs_[merged], {}));
  }

  std::vector<Web> takeWebs() {
    std::erase_if(webs_, [](const Web& web) { return web.empty(); });
    return std::move(webs_);
  }

 private:
  const LiveRange& rangeOf(const llvm::Instruction* value) {
    return ranges_.try_emplace(value, *value, folded_).first->second;
  }

  bool interfere(const Web& first, const Web& second) {
    for (const llvm::Instruction* one : first)
      for (const llvm::Instruction* other : second)
        if (rangeOf(one).isClobberedBy(*other) || rangeOf(other).isClobberedBy(*one)) return true;
    return false;
  }

  const FoldedValues& folded_;
  std::vector<Web> webs_;
  llvm::DenseMap<const llvm::Value*, std::size_t> webOf_;
  std::map<const llvm::Instruction*, LiveRange> ranges_;
};

}  // namespace

std::vector<Web> coalesce(const llvm::Function& function, const FoldedValues& folded) {
  Coalescer coalescer(function, folded);
  const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  for (const llvm::BasicBlock* block : order)
    for (const llvm::PHINode& phi : block->phis())
      for (const llvm::Value* incoming : phi.incoming_values()) coalescer.join(phi, *incoming);
  return coalescer.takeWebs();
}

}  // namespace rhizome::translator
