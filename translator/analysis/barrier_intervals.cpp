// A barrier inside a callee is ignored, which only makes the intervals larger.
#include "translator/analysis/barrier_intervals.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

using InstructionSet = llvm::DenseSet<const llvm::Instruction*>;

bool endsInterval(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call && calleeName(*call) == barrierName;
}

std::optional<InstructionSet> visibleWritesOf(const llvm::GlobalVariable& variable, const llvm::Function& kernel) {
  InstructionSet writes;
  llvm::SetVector<const llvm::Value*> pointers;
  pointers.insert(&variable);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (const llvm::Use& use : pointers[next]->uses()) {
      const llvm::User* user = use.getUser();
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (instruction && instruction->getFunction() != &kernel) return std::nullopt;
      const unsigned operand = use.getOperandNo();
      if (llvm::isa<llvm::GEPOperator, llvm::PHINode, llvm::SelectInst>(user))
        pointers.insert(user);
      else if ((llvm::isa<llvm::StoreInst>(user) && operand == 1) ||
               (llvm::isa<llvm::MemIntrinsic, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user) && operand == 0))
        writes.insert(instruction);
      else if (!llvm::isa<llvm::LoadInst, llvm::ICmpInst, llvm::MemTransferInst>(user))
        return std::nullopt;
    }
  }
  return writes;
}

std::vector<const llvm::Instruction*> intervalFrom(const llvm::Instruction& start) {
  llvm::SetVector<const llvm::Instruction*, std::vector<const llvm::Instruction*>> interval;
  interval.insert(&start);
  for (std::size_t next = 0; next < interval.size(); ++next) {
    const llvm::Instruction* instruction = interval[next];
    if (instruction->isTerminator())
      for (const llvm::BasicBlock* successor : llvm::successors(instruction)) interval.insert(&successor->front());
    else if (!endsInterval(*instruction))
      interval.insert(instruction->getNextNode());
  }
  return interval.takeVector();
}

}  // namespace

InstructionSet whereOnlyRead(const llvm::GlobalVariable& variable, const llvm::Function& kernel) {
  const std::optional<InstructionSet> writes = visibleWritesOf(variable, kernel);
  if (!writes) return {};
  InstructionSet quiet;
  llvm::SmallVector<const llvm::Instruction*> starts{&kernel.front().front()};
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    quiet.insert(&instruction);
    if (!endsInterval(instruction)) continue;
    if (instruction.isTerminator()) return {};
    starts.push_back(instruction.getNextNode());
  }
  for (const llvm::Instruction* start : starts) {
    const std::vector<const llvm::Instruction*> interval = intervalFrom(*start);
    if (llvm::any_of(interval, [&](const llvm::Instruction* one) { return writes->contains(one); }))
      for (const llvm::Instruction* one : interval) quiet.erase(one);
  }
  return quiet;
}

}  // namespace rhizome::translator
