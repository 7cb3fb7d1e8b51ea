// Adds up the turns of short loops from the inside out, and through calls.
#include "translator/analysis/long_loops.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint64_t mostShortTurns = 256;
/// Sums stop here, so that a deep tree of calls cannot overflow them.
constexpr std::uint64_t mostCountedTurns = 4096;
constexpr llvm::StringLiteral appendRecordPrefix = "_ZN7rhizome6device12appendRecordE";

/// The functions that get room from `appendRecord`, or from one that passes it on, and all that they call. The device
/// library keeps them from being inlined into the user's code.
GlobalSet textWriters(llvm::Module& module) {
  FunctionSet sources;
  for (llvm::Function& function : module)
    if (function.getName().starts_with(appendRecordPrefix)) sources.insert(&function);
  llvm::SmallVector<llvm::GlobalValue*> writers;
  for (std::size_t next = 0; next < sources.size(); ++next) {
    for (llvm::CallBase* call : callsOf(sources[next])) {
      llvm::Function* caller = call->getFunction();
      if (call->use_empty() || !isLibrary(*caller) || !caller->hasFnAttribute(llvm::Attribute::NoInline)) continue;
      writers.push_back(caller);
      if (caller->getReturnType()->isPointerTy()) sources.insert(caller);
    }
  }
  return reachableFrom(writers);
}

class LongLoopFinder {
 public:
  explicit LongLoopFinder(llvm::Module& module) : userFiles_(userFilesOf(module)), textWriters_(textWriters(module)) {}

  /// Returns the turns that a call makes outside long loops.
  std::uint64_t visit(llvm::Function& function) {
    if (function.isDeclaration()) return 0;
    if (textWriters_.contains(&function) || function.hasFnAttribute(llvm::Attribute::DisableSanitizerInstrumentation))
      return mostShortTurns;
    if (const auto known = turnsOfCalls_.find(&function); known != turnsOfCalls_.end()) return known->second;
    llvm::DenseMap<const llvm::BasicBlock*, std::uint64_t> turnsOfBlocks;
    std::uint64_t turns = 0;
    for (const llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) {
      const std::uint64_t inCallee = visit(*call->getCalledFunction());
      turnsOfBlocks[call->getParent()] += inCallee;
      turns += inCallee;
    }
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
    llvm::FindFunctionBackedges(function, backEdges);
    if (!backEdges.empty()) {
      withAnalyses([&](llvm::FunctionAnalysisManager& analyses) {
        const Context context{analyses.getResult<llvm::LoopAnalysis>(function),
                              analyses.getResult<llvm::ScalarEvolutionAnalysis>(function), turnsOfBlocks};
        for (const llvm::Loop* loop : context.loops) turns += visit(*loop, context);
        addIrreducible(function, backEdges, context.loops);
      });
    }
    return turnsOfCalls_[&function] = std::min(turns, mostCountedTurns);
  }

  LongLoops found;

 private:
  struct Context {
    const llvm::LoopInfo& loops;
    llvm::ScalarEvolution& evolution;
    const llvm::DenseMap<const llvm::BasicBlock*, std::uint64_t>& turnsOfBlocks;
  };

  /// Returns the turns of a short loop, and 0 for a long one.
  std::uint64_t visit(const llvm::Loop& loop, const Context& context) {
    std::uint64_t turns = 1;
    for (const llvm::Loop* inner : loop) turns += visit(*inner, context);
    for (const llvm::BasicBlock* block : loop.blocks())
      if (context.loops.getLoopFor(block) == &loop) turns += context.turnsOfBlocks.lookup(block);
    const std::uint64_t all = turns * context.evolution.getSmallConstantMaxTripCount(&loop);
    if (all != 0 && all <= mostShortTurns) return all;
    const llvm::DILocation* location = innermostIn(userFiles_, loop.getStartLoc());
    found[loop.getHeader()->getParent()].push_back({loop.getHeader(), true,
                                                    static_cast<std::uint32_t>(std::min(turns, mostCountedTurns)),
                                                    location ? location : firstLineIn(loop.getBlocks())});
    return 0;
  }

  void addIrreducible(llvm::Function& function,
                      llvm::ArrayRef<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges,
                      const llvm::LoopInfo& loops) {
    llvm::SmallPtrSet<const llvm::BasicBlock*, 4> starts;
    for (const auto& [from, to] : backEdges)
      if (!loops.isLoopHeader(to) || !loops.getLoopFor(to)->contains(from)) starts.insert(to);
    for (llvm::BasicBlock& block : function)
      if (starts.contains(&block)) found[&function].push_back({&block, false, 1, firstLineIn({&block})});
  }

  [[nodiscard]] const llvm::DILocation* firstLineIn(llvm::ArrayRef<llvm::BasicBlock*> blocks) const {
    for (const llvm::BasicBlock* block : blocks)
      for (const llvm::Instruction& instruction : *block)
        if (const llvm::DILocation* location = innermostIn(userFiles_, instruction.getDebugLoc());
            location && location->getLine() != 0)
          return location;
    return nullptr;
  }

  llvm::StringSet<> userFiles_;
  GlobalSet textWriters_;
  llvm::DenseMap<const llvm::Function*, std::uint64_t> turnsOfCalls_;
};

}  // namespace

LongLoops findLongLoops(llvm::Function& kernel) {
  LongLoopFinder finder(*kernel.getParent());
  finder.visit(kernel);
  return std::move(finder.found);
}

}  // namespace rhizome::translator
