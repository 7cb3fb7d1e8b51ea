// Follows Ramsey's "Beyond Relooper". A block with one predecessor is written where that branches to it. Any other
// follows the statements of its immediate dominator or, if it is outside a loop that holds that dominator, follows the
// loop. A back edge is a jump to the end of the loop's body.
#include "translator/emit/structure.hpp"

#include "translator/emit/literals.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

using BlockList = std::vector<const llvm::BasicBlock*>;

/// A loop's exit with more instructions than this is not written inside the loop.
constexpr std::size_t largestInlineExit = 24;

/// A two-way branch, which may stand for several joined by `&&` and `||`.
struct Fork {
  Expression condition;
  FlowEdge yes;
  FlowEdge no;

  void invert() {
    condition = negated(std::move(condition));
    std::swap(yes, no);
  }
};

bool onlyLeaves(const llvm::BasicBlock& block) {
  return llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(block.getFirstNonPHI());
}

bool haveSameEffect(FlowEdge first, FlowEdge second) {
  return first.to == second.to && llvm::all_of(first.to->phis(), [&](const llvm::PHINode& phi) {
           return phi.getIncomingValueForBlock(first.from) == phi.getIncomingValueForBlock(second.from);
         });
}

class Structurer {
 public:
  Structurer(llvm::Function& function, BlockWriter& writer)
      : writer_(writer), dominators_(function), loops_(dominators_) {
    for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<const llvm::Function*>(&function)) {
      rank_[block] = order_.size();
      order_.push_back(block);
    }
    countEntrances();
    for (const llvm::BasicBlock* block : llvm::reverse(order_)) findFork(*block);
    placeBlocks();
  }

  Statements tree(const llvm::BasicBlock& block) {
    Statements statements = writer_.contents(block);
    append(statements, terminator(block));
    appendFollowers(statements, followers_.lookup(&block));
    if (!loops_.isLoopHeader(&block)) return statements;

    statements.push_back({.kind = Statement::Kind::Label, .text = labelOf(block, "next")});
    Statements loop(1);
    loop[0] = {.kind = Statement::Kind::While, .body = std::move(statements)};
    appendFollowers(loop, exits_.lookup(loops_.getLoopFor(&block)));
    return loop;
  }

 private:
  bool goesBack(FlowEdge edge) const { return rank_.at(edge.to) <= rank_.at(edge.from); }

  void countEntrances() {
    for (const llvm::BasicBlock* from : order_) {
      for (const llvm::BasicBlock* to :
           llvm::SmallPtrSet<const llvm::BasicBlock*, 4>(llvm::succ_begin(from), llvm::succ_end(from))) {
        if (!goesBack({from, to})) {
          ++entrances_[to];
        } else if (!dominators_.dominates(to, from)) {
          throw InternalError("irreducible control flow in " + from->getParent()->getName().str());
        }
      }
    }
  }

  void findFork(const llvm::BasicBlock& block) {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (!branch || branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1)) return;
    Fork fork{writer_.values().use(*branch->getCondition()),
              {&block, branch->getSuccessor(0)},
              {&block, branch->getSuccessor(1)}};
    for (bool grew = true; grew;) {
      grew = absorbSecondTest(block, fork);
      fork.invert();
      grew |= absorbSecondTest(block, fork);
      fork.invert();
    }
    forks_[&block] = std::move(fork);
  }

  /// Merges `fork` with the branch on its true side into `a && b`, if that block only branches and both share a false
  /// side.
  bool absorbSecondTest(const llvm::BasicBlock& block, Fork& fork) {
    const llvm::BasicBlock* next = fork.yes.to;
    if (!forks_.contains(next) || entrances_.lookup(next) != 1 ||
        loops_.getLoopFor(next) != loops_.getLoopFor(&block) || !next->phis().empty() || !writer_.onlyBranches(*next))
      return false;
    Fork second = forks_.at(next);
    if (haveSameEffect(second.yes, fork.no)) second.invert();
    if (!haveSameEffect(second.no, fork.no)) return false;
    fork.condition = infix(std::move(fork.condition), "&&", std::move(second.condition), Sign::Unsigned);
    fork.yes = second.yes;
    if (!goesBack(fork.no)) --entrances_[fork.no.to];
    absorbedBy_[next] = &block;
    return true;
  }

  const llvm::BasicBlock* dominatorOf(const llvm::BasicBlock& block) const {
    const llvm::BasicBlock* dominator = dominators_.getNode(&block)->getIDom()->getBlock();
    while (const llvm::BasicBlock* host = absorbedBy_.lookup(dominator)) dominator = host;
    return dominator;
  }

  void placeBlocks() {
    for (const llvm::BasicBlock* block : llvm::drop_begin(order_)) {
      if (absorbedBy_.contains(block) || onlyLeaves(*block)) continue;
      const llvm::BasicBlock* dominator = dominatorOf(*block);
      const llvm::Loop* left = nullptr;
      for (const llvm::Loop* loop = loops_.getLoopFor(dominator); loop && !loop->contains(block);
           loop = loop->getParentLoop())
        left = loop;
      if (left) {
        exits_[left].push_back(block);
      } else if (isJoin(block)) {
        followers_[dominator].push_back(block);
        labelled_.insert(block);
      }
    }
    for (auto& [loop, exits] : exits_) {
      dropInlineExits(*loop, exits);
      labelled_.insert(exits.begin(), exits.end());
    }
  }

  bool isJoin(const llvm::BasicBlock* block) const { return entrances_.lookup(block) > 1; }

  /// Small exit blocks are written inside the loop, where they need no label. The exit from the latch stays after the
  /// loop, unless it only leads to a block where other exits join.
  void dropInlineExits(const llvm::Loop& loop, BlockList& exits) const {
    const BlockList all = exits;
    std::erase_if(exits, [&](const llvm::BasicBlock* exit) {
      if (isJoin(exit) || sizeOfTree(*exit) > largestInlineExit) return false;
      const bool isUsual = llvm::any_of(llvm::predecessors(exit), [&](const llvm::BasicBlock* from) {
        return loop.contains(from) && loop.isLoopLatch(from);
      });
      return all.size() > 1 && (!isUsual || llvm::is_contained(all, exit->getSingleSuccessor()));
    });
  }

  std::size_t sizeOfTree(const llvm::BasicBlock& root) const {
    std::size_t size = 0;
    for (const llvm::DomTreeNode* node : llvm::depth_first(dominators_.getNode(&root)))
      size += node->getBlock()->size();
    return size;
  }

  std::string labelOf(const llvm::BasicBlock& block, const char* role) const {
    return role + std::to_string(rank_.at(&block));
  }

  void appendFollowers(Statements& statements, const BlockList& blocks) {
    for (const llvm::BasicBlock* block : blocks) {
      statements.push_back({.kind = Statement::Kind::Label, .text = labelOf(*block, "join")});
      append(statements, tree(*block));
    }
  }

  Statements follow(FlowEdge edge) {
    if (onlyLeaves(*edge.to)) return {writer_.leave(edge)};
    Statements statements = writer_.copies(edge);
    if (goesBack(edge) || labelled_.contains(edge.to)) {
      statements.push_back(
          {.kind = Statement::Kind::Goto, .text = labelOf(*edge.to, goesBack(edge) ? "next" : "join")});
    } else {
      append(statements, tree(*edge.to));
    }
    return statements;
  }

  Statements terminator(const llvm::BasicBlock& block) {
    const llvm::Instruction& last = *block.getTerminator();
    if (last.getNumSuccessors() == 0) return {writer_.leave({nullptr, &block})};
    Statements statements(1);
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&last)) {
      statements[0] = switchOn(*choice);
    } else if (const auto fork = forks_.find(&block); fork != forks_.end()) {
      const auto& [condition, yes, no] = fork->second;
      statements[0] = {
          .kind = Statement::Kind::If, .expressions = {condition}, .body = follow(yes), .otherwise = follow(no)};
    } else {
      return follow({&block, last.getSuccessor(0)});
    }
    statements[0].position = writer_.positionOf(last);
    return statements;
  }

  Statement switchOn(const llvm::SwitchInst& choice) {
    Statement statement{.kind = Statement::Kind::Switch, .expressions = {writer_.values().use(*choice.getCondition())}};
    llvm::MapVector<const llvm::BasicBlock*, std::vector<Expression>> cases;
    for (const auto& entry : choice.cases())
      if (entry.getCaseSuccessor() != choice.getDefaultDest())
        cases[entry.getCaseSuccessor()].push_back(
            withoutSuffix(integerLiteral(entry.getCaseValue()->getValue(), statement.expressions[0].sign)));
    cases[choice.getDefaultDest()] = {};
    for (auto& [target, values] : cases)
      statement.body.push_back({.kind = Statement::Kind::Case,
                                .expressions = std::move(values),
                                .body = follow({choice.getParent(), target})});
    return statement;
  }

  BlockWriter& writer_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  BlockList order_;  ///< Reverse post-order, in which only the edges that close loops go back.
  llvm::DenseMap<const llvm::BasicBlock*, std::size_t> rank_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> entrances_;
  llvm::DenseMap<const llvm::BasicBlock*, Fork> forks_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> absorbedBy_;
  llvm::DenseMap<const llvm::BasicBlock*, BlockList> followers_;
  llvm::DenseMap<const llvm::Loop*, BlockList> exits_;
  llvm::DenseSet<const llvm::BasicBlock*> labelled_;
};

}  // namespace

Statements structureFlow(llvm::Function& function, BlockWriter& writer) {
  return Structurer(function, writer).tree(function.getEntryBlock());
}

}  // namespace rhizome::translator
