// Nests are unrolled from the outside in, which gives the inner loops of an insertion sort constant trip counts.
#include "translator/transforms/allocation/unrolling.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

constexpr unsigned mostTrips = 64;
constexpr std::uint64_t mostRegisterBytes = 512;
/// In instructions, for the whole kernel. Sorting 16 numbers takes about 1,500.
constexpr std::size_t localLoopBudget = 6000;

/// The least exact count of any exit, since others may be checks that fail; 0 if there is none.
unsigned constantTrips(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  llvm::SmallVector<llvm::BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  const bool hasExact = llvm::any_of(
      exits, [&](llvm::BasicBlock* exit) { return evolution.getSmallConstantTripCount(&loop, exit) != 0; });
  return hasExact ? evolution.getSmallConstantMaxTripCount(&loop) : 0;
}

std::size_t sizeOfLoop(const llvm::Loop& loop) {
  std::size_t size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

/// If `address` is a small local plus multiples of loop counters, the outermost of those loops.
const llvm::Loop* loopIndexingLocal(const llvm::SCEV* address, llvm::ScalarEvolution& evolution) {
  const auto* base = llvm::dyn_cast<llvm::SCEVUnknown>(evolution.getPointerBase(address));
  const auto* local = base ? llvm::dyn_cast<llvm::AllocaInst>(base->getValue()) : nullptr;
  if (!local || !local->isStaticAlloca() || *local->getAllocationSize(local->getDataLayout()) > mostRegisterBytes)
    return nullptr;
  const llvm::Loop* outermost = nullptr;
  const bool isData = llvm::SCEVExprContains(address, [&](const llvm::SCEV* term) {
    const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(term);
    if (counter && (!outermost || counter->getLoop()->contains(outermost))) outermost = counter->getLoop();
    return llvm::isa<llvm::SCEVUnknown>(term) && term != base;
  });
  return isData ? nullptr : outermost;
}

const llvm::Loop* loopOverLocal(llvm::Instruction& instruction, llvm::LoopInfo& loops,
                                llvm::ScalarEvolution& evolution) {
  if (!loops.getLoopFor(instruction.getParent())) return nullptr;
  for (const MemoryAccess& access : memoryAccessesOf(instruction))
    if (const llvm::Loop* loop = loopIndexingLocal(evolution.getSCEV(access.pointer), evolution)) return loop;
  return nullptr;
}

}  // namespace

bool unrollChosenLoops(llvm::Function& function, LoopChoice choose, std::size_t& budget) {
  runLlvmPasses(function, "loop-simplify,lcssa");
  bool hasUnrolled = false;
  withAnalyses([&](llvm::FunctionAnalysisManager& analyses) {
    auto& loops = analyses.getResult<llvm::LoopAnalysis>(function);
    auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
    llvm::SmallPtrSet<const llvm::Loop*, 8> chosen;
    for (llvm::Instruction& instruction : llvm::instructions(function))
      chosen.insert(choose(instruction, loops, evolution));

    llvm::SmallVector<std::pair<llvm::Loop*, unsigned>> planned;
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
      if (!chosen.contains(loop) || (!planned.empty() && planned.back().first->contains(loop))) continue;
      const unsigned trips = constantTrips(*loop, evolution);
      const std::size_t cost = trips * sizeOfLoop(*loop);
      if (trips == 0 || trips > mostTrips || cost > budget) continue;
      budget -= cost;
      planned.emplace_back(loop, trips);
    }
    llvm::OptimizationRemarkEmitter remarks(&function);
    for (const auto& [loop, trips] : planned) {
      llvm::UnrollLoopOptions options{};
      options.Count = trips;
      options.Force = options.ForgetAllSCEV = true;
      hasUnrolled |= llvm::UnrollLoop(loop, options, &loops, &evolution,
                                      &analyses.getResult<llvm::DominatorTreeAnalysis>(function),
                                      &analyses.getResult<llvm::AssumptionAnalysis>(function),
                                      &analyses.getResult<llvm::TargetIRAnalysis>(function), &remarks,
                                      /*PreserveLCSSA=*/true) != llvm::LoopUnrollResult::Unmodified;
    }
  });
  return hasUnrolled;
}

void foldUnrolledCode(llvm::Function& function) {
  runLlvmPasses(function, "instcombine<no-verify-fixpoint>,simplifycfg,sroa<modify-cfg>,early-cse<memssa>");
}

bool unrollOverLocals(llvm::Module& module) {
  bool hasUnrolled = false;
  std::size_t budget = localLoopBudget;
  for (llvm::Function& function : module) {
    if (instructionsIn<llvm::AllocaInst>(function).empty()) continue;
    for (; unrollChosenLoops(function, loopOverLocal, budget); hasUnrolled = true) foldUnrolledCode(function);
    runLlvmPasses(function, "instsimplify,simplifycfg");  // Takes the loops out of their normal form again.
  }
  return hasUnrolled;
}

}  // namespace rhizome::translator
