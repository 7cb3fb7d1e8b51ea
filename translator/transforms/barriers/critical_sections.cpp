// Counts the locks that an item may hold in each block. Each connected set of blocks with any becomes one loop.
#include "translator/transforms/barriers/critical_sections.hpp"

#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "translator/analysis/item_state.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/barriers/spin_loops.hpp"
#include "translator/transforms/memory/recursion.hpp"

namespace rhizome::translator {
namespace {

using SectionBlocks = llvm::SetVector<llvm::BasicBlock*>;

/// The count for a loop that may take locks without end. Releasing one does not lower it.
constexpr unsigned manyLocks = 8;

bool isCallNamed(const llvm::Instruction* instruction, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast_or_null<llvm::CallBase>(instruction);
  return call && calleeName(*call) == name;
}

bool beginsHold(const llvm::BasicBlock& block) { return isCallNamed(&block.front(), beginHoldName); }
bool endsHold(const llvm::BasicBlock& block) { return isCallNamed(block.getTerminator()->getPrevNode(), endHoldName); }

/// An item must hold no lock of this function's when it gets here.
bool forbidsLocks(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::ReturnInst>(instruction) || isCallNamed(&instruction, barrierName);
}

/// Leaves each of the instructions above at the start or the end of a block.
void splitAtMarks(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function)) {
    if (isCallNamed(instruction, beginHoldName) || forbidsLocks(*instruction))
      instruction->getParent()->splitBasicBlock(instruction);
    else if (isCallNamed(instruction, endHoldName))
      instruction->getParent()->splitBasicBlock(instruction->getNextNode());
  }
}

class HeldLocks {
 public:
  explicit HeldLocks(llvm::Function& function) {
    llvm::SmallVector<llvm::BasicBlock*> pending;
    for (llvm::BasicBlock& block : function) {
      if (beginsHold(block)) pending.push_back(&block);
      if (beginsHold(block) || endsHold(block) || forbidsLocks(block.front())) alive_.insert(&block);
    }
    for (std::size_t next = 0; next < alive_.size(); ++next)
      alive_.insert(llvm::pred_begin(alive_[next]), llvm::pred_end(alive_[next]));

    while (!pending.empty()) {
      llvm::BasicBlock* block = pending.pop_back_val();
      const unsigned count = atEndOf(*block);
      for (llvm::BasicBlock* next : llvm::successors(block)) {
        if (count <= atStart_.lookup(next)) continue;
        atStart_[next] = count;
        pending.push_back(next);
      }
    }
  }

  bool mayArriveWithLock(llvm::BasicBlock& block) const { return atStart_.lookup(&block) > 0; }
  /// Whether an item can only go on to a fault from `block`. Sections may share such blocks.
  bool mustFail(llvm::BasicBlock& block) const { return !alive_.contains(&block); }
  bool isCritical(llvm::BasicBlock& block) const {
    return beginsHold(block) || (mayArriveWithLock(block) && !mustFail(block) && !forbidsLocks(block.front()));
  }

  /// The critical blocks that are connected with `start`, in either direction.
  SectionBlocks sectionAround(llvm::BasicBlock& start) const {
    SectionBlocks section;
    section.insert(&start);
    for (std::size_t next = 0; next < section.size(); ++next) {
      llvm::SmallVector<llvm::BasicBlock*> neighbours(llvm::successors(section[next]));
      llvm::append_range(neighbours, llvm::predecessors(section[next]));
      for (llvm::BasicBlock* neighbour : neighbours)
        if (isCritical(*neighbour)) section.insert(neighbour);
    }
    return section;
  }

 private:
  unsigned atEndOf(llvm::BasicBlock& block) const {
    const unsigned before = forbidsLocks(block.front()) ? 0 : atStart_.lookup(&block);
    const unsigned most = std::min(before + (beginsHold(block) ? 1 : 0), manyLocks);
    return endsHold(block) && most > 0 && most < manyLocks ? most - 1 : most;
  }

  llvm::DenseMap<llvm::BasicBlock*, unsigned> atStart_;  ///< The most that an item may hold.
  SectionBlocks alive_;
};

/// Builds the loop around one section. `place` is volatile, so that no compiler can join the edges up again.
class SectionLoop {
 public:
  explicit SectionLoop(llvm::Function& function) : function_(function), builder_(&function.getEntryBlock().front()) {
    place_ = builder_.CreateAlloca(builder_.getInt32Ty(), nullptr, "place");
    llvm::BasicBlock* header = addBlock();
    header_ = addSwitch(header);
    addBlock();
    latch_ = addSwitch(header);
  }

  /// Returns the blocks that the two switches lead to.
  llvm::SmallVector<llvm::BasicBlock*> surround(const SectionBlocks& section, const HeldLocks& held) {
    llvm::SmallVector<std::pair<llvm::BasicBlock*, unsigned>> crossings;
    for (llvm::BasicBlock& block : function_)
      for (const auto [edge, next] : llvm::enumerate(llvm::successors(&block)))
        if (section.contains(&block) != section.contains(next) && !held.mustFail(*next))
          crossings.emplace_back(&block, edge);
    for (const auto& [from, edge] : crossings) {
      llvm::SwitchInst& hub = section.contains(from) ? *latch_ : *header_;
      route(*from, edge, hub, hub);
    }

    // Every loop that waits reads the launch's fault flag once in a while, a monitor's too.
    llvm::SmallVector<llvm::Instruction*> waits;
    for (llvm::BasicBlock* block : section)
      for (llvm::Instruction& instruction : *block)
        if (pollsForFaults(instruction)) waits.push_back(&instruction);
    for (llvm::Instruction* wait : waits) {
      llvm::BasicBlock* before = wait->getParent();
      before->splitBasicBlock(wait);
      route(*before, 0, *latch_, *header_);
    }
    header_->setDefaultDest(header_->case_begin()->getCaseSuccessor());
    header_->removeCase(header_->case_begin());
    return landings_;
  }

 private:
  llvm::BasicBlock* addBlock() {
    builder_.SetInsertPoint(llvm::BasicBlock::Create(function_.getContext(), "", &function_));
    builder_.SetCurrentDebugLocation({});
    return builder_.GetInsertBlock();
  }

  llvm::SwitchInst* addSwitch(llvm::BasicBlock* otherwise) {
    return builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), place_, true), otherwise);
  }

  /// Sends an edge to the switch `first`, and on from the switch `last` to where it led.
  void route(llvm::BasicBlock& from, unsigned edge, llvm::SwitchInst& first, llvm::SwitchInst& last) {
    llvm::ConstantInt* number = builder_.getInt32(header_->getNumCases() + latch_->getNumCases());
    llvm::BasicBlock* target = from.getTerminator()->getSuccessor(edge);
    from.getTerminator()->setSuccessor(edge, addBlock());
    builder_.CreateStore(number, place_, true);
    builder_.CreateBr(first.getParent());

    llvm::BasicBlock* landing = landings_.emplace_back(addBlock());
    builder_.CreateBr(target);
    last.addCase(number, landing);
    for (llvm::PHINode& phi : target->phis()) phi.setIncomingBlock(phi.getBasicBlockIndex(&from), landing);
  }

  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::AllocaInst* place_;
  llvm::SwitchInst* header_;
  llvm::SwitchInst* latch_;
  llvm::SmallVector<llvm::BasicBlock*> landings_;
};

/// Stores `value` where it is defined, and has `uses` read it again after each of `landings`. Phis would do the same,
/// but those of a loop with many ways through it take drivers minutes to compile.
void keepInMemory(llvm::Instruction& value, llvm::ArrayRef<llvm::Use*> uses,
                  llvm::ArrayRef<llvm::BasicBlock*> landings) {
  llvm::IRBuilder<> builder(&value.getFunction()->getEntryBlock().front());
  llvm::AllocaInst* slot = builder.CreateAlloca(value.getType(), nullptr, "saved");
  builder.SetInsertPoint(*value.getInsertionPointAfterDef());
  builder.CreateStore(&value, slot, true);

  llvm::SSAUpdater updater;
  updater.Initialize(value.getType(), value.getName());
  updater.AddAvailableValue(value.getParent(), &value);
  llvm::SmallVector<llvm::LoadInst*> reloads;
  for (llvm::BasicBlock* landing : landings) {
    builder.SetInsertPoint(landing->getTerminator());
    updater.AddAvailableValue(landing, reloads.emplace_back(builder.CreateLoad(value.getType(), slot, true)));
  }
  for (llvm::Use* use : uses) updater.RewriteUse(*use);
  for (llvm::LoadInst* reload : reloads)
    if (reload->use_empty()) reload->eraseFromParent();
}

/// The loops add paths that no item takes, on which a value may be used before it is defined.
void restoreDominance(llvm::Function& function, llvm::ArrayRef<llvm::BasicBlock*> landings) {
  const llvm::DominatorTree dominators(function);
  for (llvm::Instruction* value : instructionsIn<llvm::Instruction>(function)) {
    llvm::SmallVector<llvm::Use*> uses;
    for (llvm::Use& use : value->uses())
      if (!dominators.dominates(value, use)) uses.push_back(&use);
    if (!uses.empty()) keepInMemory(*value, uses, landings);
  }
}

llvm::LoadInst* loadLockCount(llvm::IRBuilder<>& builder) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateLoad(builder.getInt32Ty(), itemVariable(module, "locksHeld", builder.getInt32Ty()), "locksHeld");
}

const char* faultForLockAt(const llvm::Instruction& place) {
  if (!llvm::isa<llvm::ReturnInst>(place)) return "the work-item came to a barrier with a mutex locked";
  return place.getFunction()->hasFnAttribute(kernelAttribute)
             ? "the work-item ended with a mutex locked"
             : "a recursive function returned with a mutex locked; unlock it in the same call";
}

/// Each check ends a critical section, so that the items that wait there learn of its fault.
void checkWhereLocksAreForbidden(llvm::Function& function, FaultSites& faults) {
  const HeldLocks held(function);
  llvm::SmallVector<llvm::Instruction*> places;
  for (llvm::BasicBlock& block : function)
    if (forbidsLocks(block.front()) && held.mayArriveWithLock(block)) places.push_back(&block.front());
  if (places.empty()) return;
  llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* callers = loadLockCount(builder);
  for (llvm::Instruction* place : places) {
    builder.SetInsertPoint(place);
    faults.guard(*place, builder.CreateICmpUGT(loadLockCount(builder), callers), faultReason(faultForLockAt(*place)));
  }
}

/// Turns the marks into updates of the item's count of locks.
void countLocks(llvm::Function& function) {
  for (llvm::CallBase* mark : instructionsIn<llvm::CallBase>(function)) {
    const bool begins = isCallNamed(mark, beginHoldName);
    if (!begins && !isCallNamed(mark, endHoldName)) continue;
    llvm::IRBuilder<> builder(mark);
    llvm::LoadInst* before = loadLockCount(builder);
    builder.CreateStore(builder.CreateAdd(before, builder.getInt32(begins ? 1 : -1)), before->getPointerOperand());
    if (begins) mark->replaceAllUsesWith(before);
    mark->eraseFromParent();
  }
}

void shapeSections(llvm::Function& function, FaultSites& faults) {
  splitAtMarks(function);
  checkWhereLocksAreForbidden(function, faults);
  const HeldLocks held(function);
  std::vector<SectionBlocks> sections;
  for (llvm::BasicBlock& block : function) {
    const auto hasBlock = [&](const SectionBlocks& section) { return section.contains(&block); };
    if (beginsHold(block) && llvm::none_of(sections, hasBlock)) sections.push_back(held.sectionAround(block));
  }
  llvm::SmallVector<llvm::BasicBlock*> landings;
  for (const SectionBlocks& section : sections) landings.append(SectionLoop(function).surround(section, held));
  restoreDominance(function, landings);
  countLocks(function);
}

}  // namespace

void inlineLockingCode(llvm::Module& module) {
  FunctionSet lockers = callersOf({module.getFunction(beginHoldName), module.getFunction(endHoldName)});
  if (lockers.empty()) return;
  for (const Cycle& cycle : recursiveCycles(module)) lockers.set_subtract(cycle);
  for (llvm::Function* function : lockers) {
    function->removeFnAttr(llvm::Attribute::NoInline);
    function->addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

void shapeCriticalSections(llvm::Module& module, FaultSites& faults) {
  FunctionSet lockers;
  for (const llvm::StringRef mark : {beginHoldName, endHoldName})
    for (llvm::CallBase* call : callsOf(module.getFunction(mark))) lockers.insert(call->getFunction());
  for (llvm::Function& function : module)
    if (lockers.contains(&function)) shapeSections(function, faults);
}

}  // namespace rhizome::translator
