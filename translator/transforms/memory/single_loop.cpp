// A branch to a head sets `state` instead, and the loop tests that before each head. Where there are many, a branch
// forward stays as it is, and the tests become a switch at the top of the loop.
#include "translator/transforms/memory/single_loop.hpp"

#include <llvm/ADT/SmallVectorExtras.h>

#include "translator/analysis/liveness.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/memory/registers.hpp"

namespace rhizome::translator {
namespace {

constexpr std::size_t mostTestedHeads = 8;

using HeadInputs = llvm::SetVector<llvm::AllocaInst*>;

/// For each block, the position after the last of `heads` that leads to it without passing another.
llvm::DenseMap<llvm::BasicBlock*, unsigned> followingHeads(llvm::ArrayRef<llvm::BasicBlock*> heads) {
  llvm::DenseMap<llvm::BasicBlock*, unsigned> following;
  for (const auto& [index, head] : llvm::enumerate(heads)) following[head] = index + 1;
  for (unsigned position = heads.size(); position > 0; --position)
    for (llvm::SmallVector<llvm::BasicBlock*> pending{heads[position - 1]}; !pending.empty();)
      for (llvm::BasicBlock* next : llvm::successors(pending.pop_back_val()))
        if (following.try_emplace(next, position).second) pending.push_back(next);
  return following;
}

/// A head that only leads to another would cost a test in each turn.
void dropEmptyHeads(Heads& heads) {
  for (llvm::BasicBlock* head : Heads(heads)) {
    const auto* onward = llvm::dyn_cast<llvm::BranchInst>(head->getFirstNonPHI());
    if (onward && onward->isUnconditional() && llvm::is_contained(heads, onward->getSuccessor(0)) &&
        llvm::TryToSimplifyUncondBranchFromEmptyBlock(head))
      llvm::erase(heads, head);
  }
}

/// Makes a head of each block that several lead to, so that a warp runs it together. Does nothing and returns false if
/// that would give too many to test.
bool addJoins(Heads& heads) {
  const llvm::ReversePostOrderTraversal order(heads.front()->getParent());
  for (Heads more = heads; more.size() <= mostTestedHeads;) {
    const llvm::DenseMap<llvm::BasicBlock*, unsigned> following = followingHeads(more);
    const auto join = llvm::find_if(order, [&](llvm::BasicBlock* block) {
      const auto isElsewhere = [&](llvm::BasicBlock* from) {
        return following.lookup(from) != following.lookup(block);
      };
      return !llvm::is_contained(more, block) && !llvm::succ_empty(block) &&
             llvm::any_of(llvm::predecessors(block), isElsewhere);
    });
    if (join == order.end()) {
      heads = std::move(more);
      return true;
    }
    more.push_back(*join);
  }
  return false;
}

/// Moves what each head takes from earlier code into variables, and lists those.
std::vector<HeadInputs> demoteInputs(llvm::ArrayRef<llvm::BasicBlock*> heads) {
  llvm::Function& function = *heads.front()->getParent();
  const LiveValues live = liveInto(function, heads);
  std::vector<HeadInputs> inputs(heads.size());
  llvm::DenseMap<llvm::Value*, llvm::AllocaInst*> variables;
  for (const auto& [head, own] : llvm::zip(heads, inputs)) {
    for (llvm::Value* value : live.lookup(head)) {
      auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
      if (!instruction || instruction->getParent()->isEntryBlock()) continue;
      llvm::AllocaInst*& variable = variables[value];
      if (!variable) variable = llvm::DemoteRegToStack(*instruction);
      own.insert(variable);
    }
  }
  for (const auto& [head, own] : llvm::zip(heads, inputs))
    for (llvm::PHINode& phi : llvm::make_early_inc_range(head->phis()))
      if (llvm::AllocaInst* variable = llvm::DemotePHIToStack(&phi)) own.insert(variable);
  return inputs;
}

}  // namespace

void joinIntoSingleLoop(Heads heads) {
  llvm::Function& function = *heads.front()->getParent();
  dropEmptyHeads(heads);
  const bool testsEachHead = addJoins(heads);
  const std::vector<HeadInputs> inputs = demoteInputs(heads);
  Registers registers;
  std::vector<llvm::SmallVector<unsigned>> places;
  places.reserve(inputs.size());
  for (const HeadInputs& own : inputs)
    places.push_back(registers.assign(llvm::map_to_vector(own, std::mem_fn(&llvm::AllocaInst::getAllocatedType))));
  registers.declare(function, "carried");
  const llvm::DenseMap<llvm::BasicBlock*, unsigned> following = followingHeads(heads);

  llvm::IRBuilder<> builder(&function.getEntryBlock().front());
  llvm::AllocaInst* state = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "state");
  const auto copy = [&](llvm::AllocaInst* from, llvm::AllocaInst* to) {
    builder.CreateStore(builder.CreateLoad(from->getAllocatedType(), from), to);
  };
  const auto newBlock = [&] { return llvm::BasicBlock::Create(function.getContext(), "", &function); };
  llvm::SmallVector<llvm::BasicBlock*> tests(heads.size() + 1);
  for (llvm::BasicBlock*& test : tests) test = newBlock();

  for (const auto& [index, head] : llvm::enumerate(heads)) {
    for (llvm::BasicBlock* from : llvm::SetVector<llvm::BasicBlock*>(llvm::pred_begin(head), llvm::pred_end(head))) {
      const unsigned next = following.lookup(from);
      builder.SetInsertPoint(newBlock());
      from->getTerminator()->replaceSuccessorWith(head, builder.GetInsertBlock());
      registers.clear(builder);
      for (const auto& [input, place] : llvm::zip(inputs[index], places[index]))
        copy(input, registers.variables[place]);
      builder.CreateStore(builder.getInt32(index), state);
      if (testsEachHead || next == 0)
        builder.CreateBr(tests[next]);
      else
        builder.CreateBr(next <= index ? head : tests.back());
    }
  }
  for (const auto& [index, head] : llvm::enumerate(heads)) {
    builder.SetInsertPoint(&head->front());
    for (const auto& [input, place] : llvm::zip(inputs[index], places[index])) copy(registers.variables[place], input);
    builder.SetInsertPoint(tests[index]);
    llvm::Value* current = builder.CreateLoad(builder.getInt32Ty(), state);
    builder.CreateCondBr(builder.CreateICmpEQ(current, builder.getInt32(index)), head, tests[index + 1]);
  }
  builder.SetInsertPoint(tests.back());
  builder.CreateBr(tests.front());
  runLlvmPasses(function, "mem2reg");
}

}  // namespace rhizome::translator
