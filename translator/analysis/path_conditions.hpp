// Path conditions: what is known to hold in a block, because of the branches that lead to it.
#pragma once

#include <deque>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A node of a linked list, with the innermost condition first. Null is the empty list.
struct PathCondition {
  llvm::Value* condition;
  bool holds;
  const PathCondition* earlier;
};

/// Whether `block` does nothing but end in a fault site.
bool isFaultBlock(const llvm::BasicBlock& block);

/// The reason and position of the fault site that an edge leads straight to. Merged sites choose them by the edge.
std::optional<std::array<llvm::Value*, 2>> faultAlong(llvm::BasicBlock& from, llvm::BasicBlock& to, unsigned steps = 3);

/// Conditions of checks are left out. A proof of one check must not rely on another, which may be removed too.
class PathConditions {
 public:
  const PathCondition* at(llvm::BasicBlock& block);
  const PathCondition* along(llvm::BasicBlock& from, const llvm::BasicBlock& to);
  const PathCondition* assume(const PathCondition* known, llvm::Value& condition, bool holds);
  const llvm::DominatorTree& dominatorsOf(llvm::Function& function);

 private:
  std::deque<PathCondition> all_;
  llvm::DenseMap<const llvm::BasicBlock*, const PathCondition*> atBlocks_;
  std::map<const llvm::Function*, llvm::DominatorTree> dominators_;
};

}  // namespace rhizome::translator
