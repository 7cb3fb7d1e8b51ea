#include "translator/analysis/uniformity.hpp"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/PassInstrumentation.h>

#include "translator/analysis/facts.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

/// Tells LLVM's analysis which values are a work-item's own.
class WorkGroupTarget : public llvm::TargetTransformInfoImplCRTPBase<WorkGroupTarget> {
 public:
  explicit WorkGroupTarget(const llvm::DataLayout& layout) : TargetTransformInfoImplCRTPBase(layout) {}

  static bool hasBranchDivergence(const llvm::Function* /*function*/) { return true; }

  static bool isSourceOfDivergence(const llvm::Value* value) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(value))
      return !call->doesNotAccessMemory() || !call->getCalledFunction()->isDeclaration() ||
             llvm::is_contained({"cl.get_global_id", "cl.get_local_id"}, calleeName(*call));
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
    const auto* variable = load ? llvm::dyn_cast<llvm::GlobalVariable>(load->getPointerOperand()) : nullptr;
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return llvm::isa<llvm::AllocaInst>(value) || (variable && variable->isThreadLocal()) ||
           (instruction && instruction->isAtomic());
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
  const bool areUniform = hasUniformBarriers(sound);
  sound.eraseFromParent();
  return areUniform;
}

}  // namespace rhizome::translator
