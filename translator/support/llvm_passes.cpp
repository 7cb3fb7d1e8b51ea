// Sets up LLVM's pass builder for a target that has no C library and no vector units.
#include "translator/support/llvm_passes.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/Inliner.h>

#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"
#include "translator/support/local_uses.hpp"

namespace rhizome::translator {
namespace {

/// The OpenCL driver vectorizes for its own device. Doing it here would only make the OpenCL C unreadable.
llvm::PipelineTuningOptions tuning(bool unrolls = true) {
  constexpr int inlineThreshold = 500;
  llvm::PipelineTuningOptions options;
  options.LoopVectorization = options.LoopInterleaving = options.SLPVectorization = false;
  options.LoopUnrolling = unrolls;
  options.InlinerThreshold = inlineThreshold;
  return options;
}

/// Adds "promote" to the names of passes.
bool parsePromotion(llvm::StringRef name, llvm::FunctionPassManager& passes,
                    llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
  if (name == "promote") passes.addPass(PromoteLocals());
  return name == "promote";
}

class PassRunner {
 public:
  explicit PassRunner(const llvm::PipelineTuningOptions& options = tuning()) : builder_(nullptr, options) {
    // Told that there is no C library, the optimiser cannot introduce a call that the device library lacks.
    llvm::TargetLibraryInfoImpl library;
    library.disableAllFunctions();
    functions_.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
    builder_.registerPipelineParsingCallback(parsePromotion);
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(callGraph_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, callGraph_, modules_);
  }

  void optimize(llvm::Module& module) {
    builder_.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules_);
  }

  void inlineCalls(llvm::Module& module) {
    run(module,
        // First, because inlining loses that a returned reference is not null.
        "function(early-cse,instsimplify,simplifycfg)");
    llvm::ModuleInlinerWrapperPass inliner(llvm::getInlineParams(tuning().InlinerThreshold));
    inliner.getPM().addPass(llvm::createCGSCCToFunctionPassAdaptor(
        parse<llvm::FunctionPassManager>("promote,early-cse<memssa>,instsimplify,simplifycfg,promote,early-cse")));
    modules_.invalidate(module, inliner.run(module, modules_));
    run(module, "globaldce");
  }

  void run(llvm::Module& module, llvm::StringRef pipeline) {
    parse<llvm::ModulePassManager>(pipeline).run(module, modules_);
  }

  void run(llvm::Function& function, llvm::StringRef pipeline) {
    parse<llvm::FunctionPassManager>(pipeline).run(function, functions_);
  }

  llvm::FunctionAnalysisManager& analyses() { return functions_; }

  void clearResults() {
    loops_.clear();
    functions_.clear();
    callGraph_.clear();
    modules_.clear();
  }

 private:
  template <class Manager>
  Manager parse(llvm::StringRef pipeline) {
    Manager manager;
    if (llvm::Error error = builder_.parsePassPipeline(manager, pipeline))
      throw InternalError(llvm::toString(std::move(error)));
    return manager;
  }

  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager callGraph_;
  llvm::ModuleAnalysisManager modules_;
};

/// Setting up a runner takes longer than most passes take on a small function, so each thread reuses one.
void withRunner(llvm::function_ref<void(PassRunner&)> use) {
  thread_local std::unique_ptr<PassRunner> idle;
  std::unique_ptr<PassRunner> runner = idle ? std::move(idle) : std::make_unique<PassRunner>();
  use(*runner);
  runner->clearResults();
  idle = std::move(runner);
}

}  // namespace

void optimize(llvm::Module& module) {
  // Unrolling would only multiply the sanitizer's checks.
  PassRunner(tuning(/*unrolls=*/!isSanitized(module))).optimize(module);
  // The mark `tail` says that a call accesses none of its caller's locals. Later passes make new locals of memory that
  // such a call does access.
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && !call->isMustTailCall())
        call->setTailCall(false);
}

void inlineCalls(llvm::Module& module) { PassRunner().inlineCalls(module); }

void runLlvmPasses(llvm::Module& module, llvm::StringRef pipeline) {
  withRunner([&](PassRunner& runner) { runner.run(module, pipeline); });
}

void runLlvmPasses(llvm::Function& function, llvm::StringRef pipeline) {
  withRunner([&](PassRunner& runner) { runner.run(function, pipeline); });
}

void withAnalyses(llvm::function_ref<void(llvm::FunctionAnalysisManager&)> use) {
  withRunner([&](PassRunner& runner) { use(runner.analyses()); });
}

}  // namespace rhizome::translator
