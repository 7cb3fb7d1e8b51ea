// Searches the flow of the whole kernel backwards from what releases, and forwards from what acquires.
#include "translator/analysis/memory_order.hpp"

#include <llvm/Analysis/CFG.h>

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/synchronization.hpp"

namespace rhizome::translator {
namespace {

using InstructionList = llvm::SmallVector<llvm::Instruction*>;

/// Only the host reads what a support function writes.
bool isSearched(const llvm::Function& function) {
  return !function.isDeclaration() && !isAllocator(function) && !function.getName().starts_with("support.");
}

InstructionList searchedInstructionsOf(llvm::Function& start) {
  InstructionList found;
  FunctionSet functions;
  functions.insert(&start);
  for (std::size_t next = 0; next < functions.size(); ++next) {
    if (!isSearched(*functions[next])) continue;
    llvm::append_range(found, instructionsIn<llvm::Instruction>(*functions[next]));
    for (const llvm::CallBase* call : instructionsIn<llvm::CallBase>(*functions[next]))
      functions.insert(call->getCalledFunction());
  }
  return found;
}

/// What may run right after `at`, or right before it. A call is one step, and a function's end leads to its calls.
InstructionList neighboursOf(llvm::Instruction& at, bool forwards) {
  if (llvm::Instruction* next = forwards ? at.getNextNode() : at.getPrevNode()) return {next};
  InstructionList found;
  if (forwards)
    for (llvm::BasicBlock* block : llvm::successors(&at)) found.push_back(&block->front());
  else
    for (llvm::BasicBlock* block : llvm::predecessors(at.getParent())) found.push_back(&block->back());
  if (found.empty())
    for (llvm::CallBase* call : callsOf(at.getFunction())) llvm::append_range(found, neighboursOf(*call, forwards));
  return found;
}

/// A load of what the launch never writes conflicts with nothing.
bool mayBeShared(llvm::Instruction& instruction) {
  return !instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load) &&
         llvm::any_of(memoryAccessesOf(instruction), [](const MemoryAccess& access) {
           const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(access.pointer);
           return access.pointer->getType()->getPointerAddressSpace() == heapSpace &&
                  !(variable && variable->isThreadLocal());
         });
}

llvm::SetVector<llvm::Instruction*> accessesBeyond(const InstructionList& starts, bool forwards) {
  llvm::SetVector<llvm::Instruction*> reached;
  const auto stepFrom = [&](llvm::Instruction& at) { reached.set_union(neighboursOf(at, forwards)); };
  for (llvm::Instruction* start : starts) stepFrom(*start);
  FunctionSet called;
  for (std::size_t next = 0; next < reached.size();) {
    llvm::Instruction& at = *reached[next++];
    stepFrom(at);
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&at)) called.insert(call->getCalledFunction());
  }
  for (llvm::Function* function : called) reached.set_union(searchedInstructionsOf(*function));
  reached.remove_if([](llvm::Instruction* instruction) { return !mayBeShared(*instruction); });
  return reached;
}

bool areInDisjointScopes(const llvm::Instruction& left, const llvm::Instruction& right) {
  const llvm::MDNode* own = left.getMetadata(llvm::LLVMContext::MD_alias_scope);
  const llvm::MDNode* excluded = right.getMetadata(llvm::LLVMContext::MD_noalias);
  return own && excluded && own->getNumOperands() > 0 &&
         llvm::all_of(own->operands(), [&](const llvm::MDOperand& scope) {
           return llvm::is_contained(excluded->operands(), scope.get());
         });
}

/// The atomic operations on one object are ordered without a fence.
bool areOnOneAtomicObject(llvm::Instruction& left, llvm::Instruction& right, const llvm::Function& kernel) {
  const llvm::Value* pointer = memoryAccessesOf(left).front().pointer;
  if (!left.isAtomic() || !right.isAtomic() || pointer != memoryAccessesOf(right).front().pointer) return false;
  const auto* computed = llvm::dyn_cast<llvm::Instruction>(pointer);
  if (!computed) return llvm::isa<llvm::Constant>(pointer);
  return computed->getFunction() == &kernel &&
         llvm::none_of(llvm::successors(computed->getParent()), [&](const llvm::BasicBlock* next) {
           return llvm::isPotentiallyReachable(next, computed->getParent());
         });
}

bool isWrite(llvm::Instruction& access) {
  return llvm::any_of(memoryAccessesOf(access), std::mem_fn(&MemoryAccess::isWrite));
}

}  // namespace

llvm::Instruction* findOrderingAtomic(llvm::Function& kernel) {
  InstructionList releasing;
  InstructionList acquiring;
  bool usesResult = false;  // Without one, no item can tell that another has gone first.
  for (llvm::Instruction* instruction : searchedInstructionsOf(kernel)) {
    const bool isFence = llvm::isa<llvm::FenceInst>(instruction);
    if (!instruction->isAtomic() || !(isFence || mayBeShared(*instruction))) continue;
    if (releases(instruction)) releasing.push_back(instruction);
    if (acquires(instruction)) acquiring.push_back(instruction);
    usesResult |= !instruction->use_empty();
  }
  if (releasing.empty() || acquiring.empty() || !usesResult) return nullptr;

  const auto after = accessesBeyond(acquiring, /*forwards=*/true);
  const auto before = accessesBeyond(releasing, /*forwards=*/false);
  const auto conflict = [&](llvm::Instruction* first, llvm::Instruction* second) {
    return (isWrite(*first) || isWrite(*second)) && !areInDisjointScopes(*first, *second) &&
           !areOnOneAtomicObject(*first, *second, kernel);
  };
  for (llvm::Instruction* first : before)
    if (llvm::any_of(after, std::bind_front(conflict, first))) return releasing.front();
  // Sequential consistency also orders each of these before a load of another object.
  InstructionList ordered = releasing;
  ordered.append(acquiring);
  for (llvm::Instruction* later : accessesBeyond(ordered, /*forwards=*/true)) {
    const auto isOnAnother = [&](llvm::Instruction* first) {
      return !llvm::isa<llvm::FenceInst>(first) && first != later && !areOnOneAtomicObject(*first, *later, kernel);
    };
    if (llvm::is_contained(acquiring, later) && !later->use_empty() && llvm::any_of(ordered, isOnAnother)) return later;
  }
  return nullptr;
}

}  // namespace rhizome::translator
