// Searches from each instruction of the user's down through the library functions that it calls.
#include "translator/explain/features.hpp"

#include "translator/analysis/allocator_calls.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

using FeatureSet = std::set<llvm::StringRef>;

llvm::StringRef featureOfCallee(const llvm::Function& callee) {
  const llvm::StringRef name = callee.getName();
  if (isAllocator(callee)) return "the allocator";
  if (callee.hasFnAttribute(dispatcherAttribute)) return "virtual or indirect calls";
  if (name == "arg.output") return "printing";
  if (name == barrierName) return "barriers";
  if (name == "__cxa_begin_catch" || name == "__cxa_throw") return "exceptions";
  return name == "__dynamic_cast" ? "run-time type information" : "";
}

class FeatureFinder {
 public:
  explicit FeatureFinder(llvm::Function& kernel) : userFiles_(userFilesOf(*kernel.getParent())) {
    for (llvm::GlobalValue* global : reachableFrom({&kernel}))
      if (auto* function = llvm::dyn_cast<llvm::Function>(global); function && isUsers(*function)) search(*function);
  }

  Findings found;

 private:
  static bool isUsers(const llvm::Function& function) {
    return !function.isDeclaration() && !isLibrary(function) && !function.hasFnAttribute(dispatcherAttribute);
  }

  void search(llvm::Function& function) {
    const FunctionSet callers = callersOf({&function});
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      FeatureSet features;
      llvm::DenseSet<const llvm::Function*> searched;
      gather(instruction, features, searched);
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call && callers.contains(call->getCalledFunction())) features.insert("recursion");
      for (const llvm::StringRef feature : features) found[feature.str()].add(instruction, userFiles_);
    }
  }

  /// Looks into the library's functions, whose features are the calling line's.
  static void gather(llvm::Instruction& instruction, FeatureSet& features,
                     llvm::DenseSet<const llvm::Function*>& searched) {
    if (instruction.isAtomic()) features.insert("atomics");
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !searched.insert(callee).second) return;
    if (const llvm::StringRef feature = featureOfCallee(*callee); !feature.empty()) {
      features.insert(feature);
      if (feature != "exceptions") return;
    }
    if (isUsers(*callee) || callee->getName().contains("recordFault")) return;
    for (llvm::Instruction& inner : llvm::instructions(*callee)) gather(inner, features, searched);
  }

  llvm::StringSet<> userFiles_;
};

}  // namespace

Findings findFeatures(llvm::Function& kernel) { return FeatureFinder(kernel).found; }

Findings findAllocations(llvm::Function& kernel) {
  const llvm::StringSet<> userFiles = userFilesOf(*kernel.getParent());
  Findings found;
  for (const llvm::CallBase* call : callsOf(*kernel.getParent(), AllocatorEntry::AllocateForItem))
    found["blocks that stay with their work-item"].add(*call, userFiles);
  for (const llvm::CallBase* call : callsOf(*kernel.getParent(), AllocatorEntry::AllocateInArena))
    if (!isAllocator(*call->getFunction()))
      found["blocks in the arena, whose address may leave the work-item"].add(*call, userFiles);
  return found;
}

Findings findSorts(llvm::Function& kernel) {
  // The functions of "stdlib-cl/include/bits/stl_algo.h".
  constexpr std::pair<const char*, const char*> forms[] = {
      {"__sort_by_network", "a sorting network, for a short range of numbers"},
      {"__insert_all", "an insertion sort of constant length"},
      {"__sort_in_memory", "a sort in memory, for what is not a constant 16 plain elements or fewer"}};
  const llvm::StringSet<> userFiles = userFilesOf(*kernel.getParent());
  Findings found;
  for (llvm::Function& function : *kernel.getParent()) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::DILocation* call = instruction.getDebugLoc(); call; call = call->getInlinedAt()) {
        const llvm::StringRef name = call->getScope()->getSubprogram()->getName();
        for (const auto& [prefix, form] : forms)
          if (name.starts_with(prefix)) found[form].add(instruction, userFiles);
      }
    }
  }
  return found;
}

}  // namespace rhizome::translator
