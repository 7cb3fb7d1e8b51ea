// All kernels go through a run of parallel passes together, and wait for one another before a serial pass.
#include "translator/pipeline/runner.hpp"

#include <llvm/IR/Verifier.h>

#include <cstdlib>

#include "translator/pipeline/optional_kernels.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/parallel.hpp"

namespace rhizome::translator {
namespace {

void printIfRequested(const PassState& state, llvm::StringRef name) {
  if (name != printAfterName()) return;
  const std::string& kernel = state.kernel.request.name;
  llvm::errs() << "; After " << name << (kernel.empty() ? "" : ", in " + kernel) << '\n';
  if (state.onlyFunction)
    llvm::errs() << *state.onlyFunction;
  else
    llvm::errs() << *state.module;
}

/// Runs the passes of `stage` from `first` up to `last`.
void runPasses(const Stage& stage, std::size_t first, std::size_t last, PassState& state) {
  for (const Pass& pass : llvm::ArrayRef(stage.passes).slice(first, last - first)) {
    if (!pass.isNeeded || pass.isNeeded(state)) blameOptionalKernel(state.kernel.request, [&] { pass.run(state); });
    printIfRequested(state, pass.name);
  }
  if (last != stage.passes.size()) return;
  printIfRequested(state, stage.name);
  if (stage.isVerified) blameOptionalKernel(state.kernel.request, [&] { verify(*state.module, stage.name); });
}

/// Goes on after one kernel is refused, so that one build reports them all.
void runInParallel(const Stage& stage, std::size_t first, std::size_t last, llvm::ArrayRef<PassState*> states) {
  std::vector<std::string> errors(states.size());
  forEachInParallel(states.size(), [&](std::size_t index) {
    try {
      runPasses(stage, first, last, *states[index]);
    } catch (const UserError& error) {
      errors[index] = error.what();
    }
  });
  llvm::SetVector<llvm::StringRef> distinct(errors.begin(), errors.end());
  distinct.remove("");
  if (!distinct.empty()) throw UserError(llvm::join(distinct, "\n"));
}

}  // namespace

llvm::StringRef printAfterName() {
  static const llvm::StringRef name = std::getenv("RHIZOME_PRINT_AFTER");
  return name;
}

void verify(const llvm::Module& module, llvm::StringRef after) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) throw InternalError("broken IR after " + after.str() + ": " + problems);
}

void runStage(const Stage& stage, PassState& state) { runPasses(stage, 0, stage.passes.size(), state); }

void runStage(const Stage& stage, llvm::ArrayRef<PassState*> states) {
  for (std::size_t first = 0, last = 0; first < stage.passes.size(); first = last) {
    const Schedule schedule = stage.passes[first].schedule;
    while (last < stage.passes.size() && stage.passes[last].schedule == schedule) ++last;
    // Threads would interleave the printed IR.
    if (schedule == Schedule::Serial || !printAfterName().empty())
      for (PassState* state : states) runPasses(stage, first, last, *state);
    else
      runInParallel(stage, first, last, states);
  }
}

}  // namespace rhizome::translator
