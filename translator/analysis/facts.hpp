// The conditions that are known to hold at a place in a function, because of the branches that lead there.
#pragma once

#include <deque>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A list, the latest first. Null is the empty one.
struct Fact {
  llvm::Value* condition;
  bool holds;
  const Fact* earlier;
};

/// Whether `block` does nothing but end in a fault site.
bool isFaultBlock(const llvm::BasicBlock& block);

/// Leaves out that checks have passed, which says nothing that a proof of them could use.
class Facts {
 public:
  const Fact* at(llvm::BasicBlock& block);
  const Fact* along(llvm::BasicBlock& from, const llvm::BasicBlock& to);
  const Fact* assume(const Fact* known, llvm::Value& condition, bool holds);
  const llvm::DominatorTree& dominatorsOf(llvm::Function& function);

 private:
  std::deque<Fact> all_;
  llvm::DenseMap<const llvm::BasicBlock*, const Fact*> atBlocks_;
  std::map<const llvm::Function*, llvm::DominatorTree> dominators_;
};

}  // namespace rhizome::translator
