// Finds spin loops by the device library's calls in them, and adds the branches that are never taken.
#include "translator/transforms/barriers/spin_loops.hpp"

#include "format/heap.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

using BlockSet = llvm::SetVector<llvm::BasicBlock*>;

constexpr llvm::StringLiteral enterMonitorName = "_ZN7rhizome6detail12enterMonitorERjS1_S1_";

llvm::AllocaInst* addLocal(llvm::Function& function, llvm::Type* type, const llvm::Twine& name) {
  return llvm::IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(type, nullptr, name);
}

/// Adds a branch to `target` before `place`, on a volatile variable that is always false.
void addUntakenBranch(llvm::Instruction& place, llvm::BasicBlock& target) {
  llvm::BasicBlock* from = place.getParent();
  llvm::BasicBlock* rest = from->splitBasicBlock(&place);
  llvm::IRBuilder<> builder(from->getTerminator());
  llvm::AllocaInst* never = addLocal(*from->getParent(), builder.getInt32Ty(), "never");
  builder.CreateStore(builder.getInt32(0), never, true);
  llvm::Value* isTaken = builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), never, true));
  llvm::ReplaceInstWithInst(from->getTerminator(), llvm::BranchInst::Create(&target, rest, isTaken));
  for (llvm::PHINode& phi : target.phis()) phi.addIncoming(llvm::PoisonValue::get(phi.getType()), from);
}

/// Returns the latch of the loop around `attempt`. Unrolling or peeling would move the first iteration out of it.
llvm::BasicBlock* forbidUnrolling(llvm::CallBase& attempt) {
  const llvm::LoopInfo loops{llvm::DominatorTree(*attempt.getFunction())};
  llvm::Loop* loop = loops.getLoopFor(attempt.getParent());
  if (!loop || !loop->getLoopLatch()) throw InternalError("a lock is not taken in a loop with one latch");
  loop->setLoopAlreadyUnrolled();
  return loop->getLoopLatch();
}

/// Clang writes `if (acquire(guard)) { initialise; release(guard); }`, where `acquire` waits. That becomes
///
///   do { if (tryGuard(guard)) { initialise; release(guard); } } while (mustWait(guard, spins));
///
/// A call of another shape stays, and is refused for want of a definition.
void loopAroundInitializer(llvm::CallBase& acquire) {
  using namespace llvm::PatternMatch;
  llvm::BasicBlock* initializer = nullptr;
  llvm::BasicBlock* end = nullptr;
  const auto hasWon = m_SpecificICmp(llvm::ICmpInst::ICMP_NE, m_Specific(&acquire), m_Zero());
  if (!match(acquire.getParent()->getTerminator(), m_Br(hasWon, m_BasicBlock(initializer), m_BasicBlock(end)))) return;

  llvm::Function& function = *acquire.getFunction();
  if (!llvm::DominatorTree(function).isReachableFromEntry(acquire.getParent())) return;
  llvm::Module& module = *function.getParent();
  llvm::Value* guard = acquire.getArgOperand(0);
  llvm::IRBuilder<> builder(&acquire);
  llvm::AllocaInst* spins = addLocal(function, builder.getInt32Ty(), "spins");
  builder.CreateStore(builder.getInt32(0), spins);
  llvm::BasicBlock* header = acquire.getParent()->splitBasicBlock(&acquire);
  acquire.setCalledFunction(&supportFunction(module, "rhizome.tryGuard"));

  const llvm::DominatorTree dominators(function);
  BlockSet arrivals;
  for (llvm::BasicBlock* from : llvm::predecessors(end))
    if (dominators.isReachableFromEntry(from) && dominators.dominates(header, from)) arrivals.insert(from);
  llvm::SmallVector<llvm::CallBase*> aborts = instructionsIn<llvm::CallBase>(function);
  llvm::erase_if(aborts, [&](const llvm::CallBase* call) {
    return calleeName(*call) != "__cxa_guard_abort" || call->getArgOperand(0) != guard ||
           !dominators.dominates(header, call->getParent());
  });

  llvm::BasicBlock* latch = llvm::SplitBlockPredecessors(end, arrivals.getArrayRef(), ".wait");
  builder.SetInsertPoint(latch->getTerminator());
  builder.SetCurrentDebugLocation(acquire.getDebugLoc());
  llvm::Value* mustWait = builder.CreateCall(&supportFunction(module, "rhizome.mustWait"), {guard, spins});
  llvm::ReplaceInstWithInst(latch->getTerminator(), llvm::BranchInst::Create(header, end, mustWait));
  for (llvm::CallBase* abort : aborts) addUntakenBranch(*abort->getNextNode(), *latch);
  forbidUnrolling(acquire);
}

/// The blocks outside `loop` that it leads to, and from which an item can only go on to fail.
BlockSet failingBlocks(const llvm::Loop& loop, llvm::ArrayRef<llvm::ReturnInst*> ends) {
  BlockSet alive;
  alive.insert(loop.getHeader());
  for (llvm::ReturnInst* end : ends) alive.insert(end->getParent());
  for (llvm::CallBase* barrier : callsOf(loop.getHeader()->getModule()->getFunction(barrierName)))
    alive.insert(barrier->getParent());
  for (std::size_t next = 0; next < alive.size(); ++next)
    alive.insert(llvm::pred_begin(alive[next]), llvm::pred_end(alive[next]));

  BlockSet failing;
  for (llvm::BasicBlock* block : loop.blocks())
    for (llvm::BasicBlock* exit : llvm::successors(block))
      if (!alive.contains(exit)) failing.insert(exit);
  for (std::size_t next = 0; next < failing.size(); ++next)
    failing.insert(llvm::succ_begin(failing[next]), llvm::succ_end(failing[next]));
  return failing;
}

/// Code elsewhere may share the failing blocks, so the loop gets a copy of its own.
void keepFaultsIn(const llvm::Loop& loop, llvm::ArrayRef<llvm::ReturnInst*> ends) {
  const BlockSet failing = failingBlocks(loop, ends);
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  for (llvm::BasicBlock* block : failing)
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", block->getParent()));
  llvm::remapInstructionsInBlocks(blocks, copies);
  for (const auto& [original, copy] : llvm::zip(failing, blocks))
    for (llvm::BasicBlock* from : loop.blocks()) from->getTerminator()->replaceSuccessorWith(original, copy);

  for (llvm::BasicBlock* block : llvm::concat<llvm::BasicBlock* const>(failing, blocks))
    for (llvm::PHINode& phi : block->phis())
      phi.removeIncomingValueIf(
          [&](unsigned edge) { return !llvm::is_contained(llvm::predecessors(block), phi.getIncomingBlock(edge)); },
          false);
  for (llvm::BasicBlock* block : blocks)
    if (llvm::isa<llvm::ReturnInst>(block->getTerminator()))
      addUntakenBranch(*block->getTerminator(), *loop.getHeader());
}

}  // namespace

bool pollsForFaults(const llvm::Instruction& instruction) {
  using namespace llvm::PatternMatch;
  constexpr std::uint64_t claimed =
      format::headerAddress + offsetof(format::HeapHeader, fault) + offsetof(format::FaultRecord, claimed);
  return instruction.isAtomic() && match(&instruction, m_Load(m_IntToPtr(m_SpecificInt(claimed))));
}

void shapeSpinLoops(llvm::Module& module) {
  for (llvm::CallBase* acquire : callsOf(module.getFunction("__cxa_guard_acquire"))) loopAroundInitializer(*acquire);
  // The only caller is `Visit::perform`, which releases the monitor before it lets an exception continue.
  for (llvm::CallBase* attempt : callsOf(module.getFunction(enterMonitorName))) {
    llvm::BasicBlock* latch = forbidUnrolling(*attempt);
    for (llvm::ResumeInst* resume : instructionsIn<llvm::ResumeInst>(*attempt->getFunction()))
      addUntakenBranch(*resume, *latch);
  }
}

void keepFaultsInSpinLoops(llvm::Function& function, llvm::ArrayRef<llvm::ReturnInst*> ends) {
  if (llvm::none_of(llvm::instructions(function), pollsForFaults)) return;
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> headers;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (const llvm::Loop* loop = loops.getLoopFor(instruction.getParent()); loop && pollsForFaults(instruction))
      headers.insert(loop->getHeader());
  // Inner loops go first: code that already branches back to an outer one no longer looks as if it must fail.
  for (llvm::BasicBlock* block : llvm::to_vector(llvm::post_order(&function))) {
    if (!headers.contains(block)) continue;
    const llvm::LoopInfo current{llvm::DominatorTree(function)};
    keepFaultsIn(*current.getLoopFor(block), ends);
  }
  llvm::EliminateUnreachableBlocks(function, nullptr, true);
}

}  // namespace rhizome::translator
