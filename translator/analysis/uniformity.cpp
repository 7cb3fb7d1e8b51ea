// Runs LLVM's uniformity analysis on a copy of the kernel without its fault sites.
#include "translator/analysis/uniformity.hpp"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/PassInstrumentation.h>

#include "translator/analysis/path_conditions.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

/// Marks a load whose value another work-item may be changing.
constexpr llvm::StringLiteral racyLoadMetadata = "rhizome.racy";

bool decidesABranch(const llvm::Instruction& start) {
  llvm::SetVector<const llvm::User*> users;
  users.insert(&start);
  for (std::size_t next = 0; next < users.size(); ++next) {
    if (llvm::isa<llvm::BranchInst, llvm::SwitchInst>(users[next])) return true;
    users.insert(users[next]->user_begin(), users[next]->user_end());
  }
  return false;
}

/// Between two barriers, a load from one address gives every work-item the same value, unless there is a data race or a
/// lock. Any atomic operation that decides a branch may be a lock, so the loads from there to the next barrier are
/// marked.
void markLoadsUnderLocks(llvm::Function& kernel) {
  llvm::SmallVector<llvm::Function*> atomicUsers;
  for (llvm::Function& function : *kernel.getParent())
    if (llvm::any_of(llvm::instructions(function), std::mem_fn(&llvm::Instruction::isAtomic)))
      atomicUsers.push_back(&function);
  FunctionSet lockers = callersOf(atomicUsers);
  lockers.insert(atomicUsers.begin(), atomicUsers.end());

  llvm::SetVector<llvm::Instruction*> after;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call ? lockers.contains(call->getCalledFunction()) : instruction.isAtomic() && decidesABranch(instruction))
      after.insert(&instruction);
  }
  for (std::size_t next = 0; next < after.size(); ++next) {
    llvm::Instruction& instruction = *after[next];
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call && calleeName(*call) == barrierName) continue;
    if (llvm::isa<llvm::LoadInst>(instruction))
      instruction.setMetadata(racyLoadMetadata, llvm::MDNode::get(kernel.getContext(), {}));
    if (!instruction.isTerminator())
      after.insert(instruction.getNextNode());
    else
      for (llvm::BasicBlock* block : llvm::successors(&instruction)) after.insert(&block->front());
  }
}

/// Tells LLVM's analysis which values differ between work-items.
class WorkGroupTarget : public llvm::TargetTransformInfoImplCRTPBase<WorkGroupTarget> {
 public:
  explicit WorkGroupTarget(const llvm::DataLayout& layout) : TargetTransformInfoImplCRTPBase(layout) {}

  static bool hasBranchDivergence(const llvm::Function* /*function*/) { return true; }

  static bool isSourceOfDivergence(const llvm::Value* value) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(value))
      return !call->doesNotAccessMemory() || !call->getCalledFunction()->isDeclaration() ||
             llvm::is_contained({"cl.get_global_id", "cl.get_local_id"}, calleeName(*call));
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (!instruction) return false;
    const auto isItemsOwn = [](const llvm::Value* operand) {
      const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      return constant && constant->isThreadDependent();
    };
    return llvm::isa<llvm::AllocaInst>(value) || llvm::any_of(instruction->operand_values(), isItemsOwn) ||
           instruction->isAtomic() || instruction->isVolatile() || instruction->hasMetadata(racyLoadMetadata);
  }
};

bool hasUniformBarriers(llvm::Function& kernel) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] {
    return llvm::TargetIRAnalysis([](const llvm::Function& function) {
      return llvm::TargetTransformInfo(WorkGroupTarget(function.getDataLayout()));
    });
  });
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::CycleAnalysis(); });
  analyses.registerPass([] { return llvm::UniformityInfoAnalysis(); });
  llvm::UniformityInfo& uniformity = analyses.getResult<llvm::UniformityInfoAnalysis>(kernel);
  const llvm::PostDominatorTree postDominators(kernel);

  llvm::DenseSet<const llvm::BasicBlock*> waiting;
  for (const llvm::CallBase* call : callsOf(kernel.getParent()->getFunction(barrierName)))
    waiting.insert(call->getParent());
  return llvm::none_of(kernel, [&](llvm::BasicBlock& fork) {
    if (!uniformity.hasDivergentTerminator(fork)) return false;
    llvm::df_iterator_default_set<llvm::BasicBlock*> seen;
    seen.insert(postDominators[&fork]->getIDom()->getBlock());
    return llvm::any_of(llvm::successors(&fork), [&](llvm::BasicBlock* side) {
      return llvm::any_of(llvm::depth_first_ext(side, seen),
                          [&](llvm::BasicBlock* block) { return waiting.contains(block); });
    });
  });
}

}  // namespace

bool areBarriersUniform(llvm::Function& kernel) {
  const auto barriers = callsOf(kernel.getParent()->getFunction(barrierName));
  if (llvm::any_of(barriers, [&](const llvm::CallBase* call) { return call->getFunction() != &kernel; })) return false;
  if (barriers.empty()) return true;
  llvm::ValueToValueMapTy copies;
  llvm::Function& sound = *llvm::CloneFunction(&kernel, copies);
  for (llvm::BasicBlock& block : sound)
    if (isFaultBlock(block)) block.getTerminator()->getPrevNode()->eraseFromParent();
  runLlvmPasses(sound, "dce,simplifycfg");
  markLoadsUnderLocks(sound);
  const bool areUniform = hasUniformBarriers(sound);
  sound.eraseFromParent();
  return areUniform;
}

}  // namespace rhizome::translator
