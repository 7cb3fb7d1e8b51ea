// Looks for branches to fault sites in loops, and in functions that are called from loops.
#include "translator/explain/checks_in_loops.hpp"

#include <llvm/Support/Regex.h>

#include "translator/analysis/path_conditions.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

class LoopCheckFinder {
 public:
  LoopCheckFinder(llvm::Function& kernel, const format::Catalog& catalog)
      : catalog_(catalog), userFiles_(userFilesOf(*kernel.getParent())) {
    search(kernel, false);
  }

  Findings found;

 private:
  void search(llvm::Function& function, bool isCalledInLoop) {
    if (function.isDeclaration() || !searched_.emplace(&function, isCalledInLoop).second) return;
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    for (llvm::BasicBlock& block : function) {
      const bool repeats = isCalledInLoop || loops.getLoopFor(&block) != nullptr;
      for (llvm::Instruction& instruction : block)
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && call->getCalledFunction())
          search(*call->getCalledFunction(), repeats);
      if (!repeats || block.getSingleSuccessor()) continue;
      for (llvm::BasicBlock* next : llvm::successors(&block))
        if (const auto site = faultAlong(block, *next)) note(*block.getTerminator(), (*site)[0], (*site)[1]);
    }
  }

  void note(const llvm::Instruction& check, const llvm::Value* reason, const llvm::Value* position) {
    if (check.hasMetadata(hoistedCheckMetadata)) return;
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(reason);
    if (number && catalog_.reasons[number->getZExtValue()].kind != format::Reason::Kind::Fault) return;
    std::string text = number ? catalog_.reasons[number->getZExtValue()].message : "one of several checks";
    for (const llvm::Regex value(R"(\{[0-2](:[us])?\})"); value.match(text);) text = value.sub("N", text);
    if (check.hasMetadata(deferredCheckMetadata)) text += " (without a branch)";

    SourceLines& lines = found[text];
    const auto* place = llvm::dyn_cast<llvm::ConstantInt>(position);
    if (place && place->getZExtValue() != format::none)
      lines.add(catalog_.positions[place->getZExtValue()].file, catalog_.positions[place->getZExtValue()].line);
    else
      lines.add(check, userFiles_);
  }

  const format::Catalog& catalog_;
  llvm::StringSet<> userFiles_;
  std::set<std::pair<const llvm::Function*, bool>> searched_;
};

}  // namespace

Findings findChecksInLoops(llvm::Function& kernel, const format::Catalog& catalog) {
  return LoopCheckFinder(kernel, catalog).found;
}

}  // namespace rhizome::translator
