// Walks up the dominator tree, and collects the condition of each branch that is the only way into a block.
#include "translator/analysis/path_conditions.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {

bool isFaultBlock(const llvm::BasicBlock& block) {
  const auto* last = llvm::dyn_cast_or_null<llvm::CallBase>(block.getTerminator()->getPrevNode());
  return last && calleeName(*last) == faultName;
}

std::optional<std::array<llvm::Value*, 2>> faultAlong(llvm::BasicBlock& from, llvm::BasicBlock& to, unsigned steps) {
  std::optional<std::array<llvm::Value*, 2>> site;
  if (isFaultBlock(to)) {
    const llvm::Instruction& call = *to.getTerminator()->getPrevNode();
    site = {call.getOperand(0), call.getOperand(1)};
  } else if (steps > 1 && to.getSingleSuccessor()) {
    site = faultAlong(to, *to.getSingleSuccessor(), steps - 1);
  }
  if (site)
    for (llvm::Value*& operand : *site) operand = operand->DoPHITranslation(&to, &from);
  return site;
}

const PathCondition* PathConditions::at(llvm::BasicBlock& block) {
  if (const auto known = atBlocks_.find(&block); known != atBlocks_.end()) return known->second;
  const llvm::DominatorTree& dominators = dominatorsOf(*block.getParent());
  const llvm::DomTreeNode* node = dominators[&block];
  if (!node || !node->getIDom()) return nullptr;
  llvm::BasicBlock& above = *node->getIDom()->getBlock();
  const bool isOnlyWayIn = llvm::is_contained(llvm::successors(&above), &block) &&
                           dominators.dominates(llvm::BasicBlockEdge(&above, &block), &block);
  const PathCondition* conditions = isOnlyWayIn ? along(above, block) : at(above);
  return atBlocks_[&block] = conditions;
}

const PathCondition* PathConditions::along(llvm::BasicBlock& from, const llvm::BasicBlock& to) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(from.getTerminator());
  if (!branch || !branch->isConditional()) return at(from);
  const bool holds = branch->getSuccessor(0) == &to;
  const llvm::BasicBlock& other = *branch->getSuccessor(holds ? 1 : 0);
  return &other == &to || isFaultBlock(other) ? at(from) : assume(at(from), *branch->getCondition(), holds);
}

const PathCondition* PathConditions::assume(const PathCondition* known, llvm::Value& condition, bool holds) {
  namespace match = llvm::PatternMatch;
  llvm::Value* first = nullptr;
  llvm::Value* second = nullptr;
  if (match::match(&condition, match::m_Not(match::m_Value(first)))) return assume(known, *first, !holds);
  const bool isBoth = holds
                          ? match::match(&condition, match::m_LogicalAnd(match::m_Value(first), match::m_Value(second)))
                          : match::match(&condition, match::m_LogicalOr(match::m_Value(first), match::m_Value(second)));
  if (isBoth) return assume(assume(known, *first, holds), *second, holds);
  return &all_.emplace_back(PathCondition{&condition, holds, known});
}

const llvm::DominatorTree& PathConditions::dominatorsOf(llvm::Function& function) {
  return dominators_.try_emplace(&function, function).first->second;
}

}  // namespace rhizome::translator
