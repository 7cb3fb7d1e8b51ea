#include "translator/transforms/finalize/needs.hpp"

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/memory_order.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

class LineFinder {
 public:
  explicit LineFinder(llvm::Module& module) : module_(module), userFiles_(userFilesOf(module)) {}

  /// Of the first of `candidates` that has one, or else of a call that leads to one of them. Empty if there is none.
  std::string lineOf(llvm::SetVector<llvm::Instruction*> candidates) const {
    for (std::size_t next = 0; next < candidates.size(); ++next) {
      const llvm::DILocation* location = innermostIn(userFiles_, candidates[next]->getDebugLoc());
      if (location && location->getLine() != 0) return positionText(location);
      candidates.set_union(callsOf(candidates[next]->getFunction()));
    }
    return "";
  }

  std::string lineWhere(llvm::function_ref<bool(const llvm::Type&)> isOperandType) const {
    llvm::SetVector<llvm::Instruction*> found;
    for (llvm::Function& function : module_)
      for (llvm::Instruction& instruction : llvm::instructions(function))
        if (llvm::any_of(instruction.operands(), [&](const llvm::Use& use) { return isOperandType(*use->getType()); }))
          found.insert(&instruction);
    return lineOf(std::move(found));
  }

 private:
  llvm::Module& module_;
  llvm::StringSet<> userFiles_;
};

bool isGroupPointer(const llvm::Type& type) {
  return type.isPointerTy() && type.getPointerAddressSpace() == groupSpace;
}

}  // namespace

format::NeedingLines findNeedingLines(llvm::Function& kernel) {
  const LineFinder finder(*kernel.getParent());
  format::NeedingLines lines{.doubles = finder.lineWhere(std::mem_fn(&llvm::Type::isDoubleTy)),
                             .sharedMemory = finder.lineWhere(isGroupPointer)};
  if (llvm::Instruction* atomic = findOrderingAtomic(kernel)) lines.ordering = finder.lineOf({&atomic, &atomic + 1});
  return lines;
}

}  // namespace rhizome::translator
