// A poll adds to the work-item's count of turns, and calls `mustStop` once that is high enough.
#include "translator/transforms/faults/stop_polls.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "format/heap.hpp"
#include "translator/analysis/long_loops.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/analysis/trip_count.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint32_t turnsBetweenReads = 4096;
/// The first read comes early, so that the items that start after a stop end soon.
constexpr std::uint32_t turnsBeforeFirstRead = 128;
/// A loop with a known count of fewer turns is counted as a whole.
constexpr std::uint64_t mostTurnsAtOnce = 1 << 16;

llvm::GlobalVariable* recentTurns(llvm::Module& module) {
  return itemVariable(module, "recentTurns", llvm::Type::getInt32Ty(module.getContext()));
}

/// It is built here and not in the device library, which every version of every kernel optimises.
llvm::Function& defineMustStop(llvm::Module& module) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* function = llvm::Function::Create(llvm::FunctionType::get(builder.getInt1Ty(), false),
                                                    llvm::GlobalValue::InternalLinkage, "support.mustStop", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::GlobalVariable* recent = recentTurns(module);
  recent->setInitializer(builder.getInt32(turnsBetweenReads - turnsBeforeFirstRead));
  llvm::GlobalVariable* earlier = itemVariable(module, "earlierTurns", builder.getInt64Ty());
  llvm::Value* added = builder.CreateZExt(builder.CreateLoad(builder.getInt32Ty(), recent), builder.getInt64Ty());
  llvm::Value* turns =
      builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), earlier), added, "turns" + variableSuffix);
  builder.CreateStore(turns, earlier);
  builder.CreateStore(builder.getInt32(0), recent);

  const auto read = [&](llvm::Value* flag, const char* name) {
    return builder.CreateLoad(builder.getInt32Ty(), flag, /*isVolatile=*/true, name + variableSuffix);
  };
  constexpr std::uint64_t claimed = format::headerAddress + offsetof(format::HeapHeader, fault.claimed);
  llvm::Value* hasFailed = read(builder.CreateIntToPtr(builder.getInt64(claimed), builder.getPtrTy()), "hasFailed");
  llvm::Value* isRaised = read(readArgument(builder, "stopFlag", builder.getPtrTy(globalSpace)), "isRaised");
  llvm::Value* isSpent = builder.CreateICmpUGT(turns, readArgument(builder, "mostTurns"));
  builder.CreateRet(builder.CreateOr(builder.CreateIsNotNull(builder.CreateOr(hasFailed, isRaised)), isSpent));
  return *function;
}

/// The last iteration of an innermost loop, as a value of its preheader; null if that cannot be had in legal types.
llvm::Value* lastIterationOf(llvm::Loop& loop, llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
  const llvm::BasicBlock* latch = loop.getLoopLatch();
  if (!loop.isInnermost() || !latch || !loop.isLoopExiting(latch)) return nullptr;
  const auto isIllegal = [](const llvm::SCEV* part) {
    if (llvm::isa<llvm::SCEVCouldNotCompute>(part)) return true;
    const llvm::Type* type = part->getType();
    return type->isPointerTy() ? type->getPointerAddressSpace() != heapSpace
                               : !llvm::is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
  };
  const llvm::SCEV* count = evolution.getExitCount(&loop, latch);
  if (isIllegal(count) || llvm::SCEVExprContains(count, isIllegal)) return nullptr;
  if (!loop.getLoopPreheader() &&
      !llvm::InsertPreheaderForLoop(&loop, &analyses.getResult<llvm::DominatorTreeAnalysis>(function),
                                    &analyses.getResult<llvm::LoopAnalysis>(function), nullptr, false))
    return nullptr;
  const llvm::SCEV* last = exitIteration(loop, *latch, evolution);
  return last ? expandInPreheader(loop, last, evolution) : nullptr;
}

class PollInserter {
 public:
  PollInserter(llvm::Module& module, FaultSites& faults) : faults_(faults), mustStop_(defineMustStop(module)) {}

  void run(llvm::Function& function, llvm::ArrayRef<LongLoop> loops) {
    // The analyses do not survive the first poll, so all trip counts come first.
    llvm::SmallVector<Count> counts;
    withAnalyses([&](llvm::FunctionAnalysisManager& analyses) {
      for (const LongLoop& one : loops) {
        llvm::Loop* loop = analyses.getResult<llvm::LoopAnalysis>(function).getLoopFor(one.start);
        llvm::Value* last =
            one.isNatural && !waitsAtBarrier(*loop) ? lastIterationOf(*loop, function, analyses) : nullptr;
        counts.push_back({last, last ? loop->getLoopPreheader()->getTerminator() : nullptr});
      }
    });
    for (const auto& [loop, count] : llvm::zip(loops, counts)) addPolls(loop, count);
  }

 private:
  struct Count {
    llvm::Value* lastIteration;  ///< Null if it is unknown.
    llvm::Instruction* entry;    ///< The branch into the loop.
  };

  static bool waitsAtBarrier(const llvm::Loop& loop) {
    return llvm::any_of(callsOf(loop.getHeader()->getModule()->getFunction(barrierName)),
                        [&](const llvm::CallBase* barrier) { return loop.contains(barrier); });
  }

  void addPolls(const LongLoop& loop, const Count& count) {
    llvm::Instruction* place = &*loop.start->getFirstInsertionPt();
    llvm::IRBuilder<> builder(count.entry ? count.entry : place);
    if (count.lastIteration) {
      llvm::Value* isLong = builder.CreateICmpUGE(count.lastIteration, builder.getInt64(mostTurnsAtOnce / loop.turns),
                                                  "isLong" + variableSuffix);
      llvm::Value* trips =
          builder.CreateAdd(builder.CreateTrunc(count.lastIteration, builder.getInt32Ty()), builder.getInt32(1));
      llvm::Value* turns = builder.CreateMul(trips, builder.getInt32(loop.turns));
      addPoll(*count.entry, builder.CreateSelect(isLong, builder.getInt32(0), turns), loop.location);
      // The driver's compiler makes a loop for either value.
      place = llvm::SplitBlockAndInsertIfThen(isLong, place, false);
    }
    addPoll(*place, builder.getInt32(loop.turns), loop.location);
  }

  void addPoll(llvm::Instruction& place, llvm::Value* turns, const llvm::DILocation* location) {
    llvm::IRBuilder<> builder(&place);
    llvm::GlobalVariable* recent = recentTurns(*place.getModule());
    llvm::Value* sum = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), recent), turns);
    builder.CreateStore(sum, recent);
    llvm::Value* isTime = builder.CreateICmpUGE(sum, builder.getInt32(turnsBetweenReads));
    llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(isTime, &place, false);
    end->setDebugLoc(location);
    builder.SetInsertPoint(end);
    faults_.guard(*end, builder.CreateCall(&mustStop_), {format::Reason::Kind::Stopped, "the launch was stopped", ""});
  }

  FaultSites& faults_;
  llvm::Function& mustStop_;
};

}  // namespace

bool hasLongLoops(llvm::Function& kernel) { return !findLongLoops(kernel).empty(); }

void pollInLoops(llvm::Function& kernel, FaultSites& faults) {
  const LongLoops found = findLongLoops(kernel);
  if (found.empty()) return;
  PollInserter inserter(*kernel.getParent(), faults);
  for (const auto& [function, loops] : found) inserter.run(*function, loops);
}

}  // namespace rhizome::translator
