// The test is made as the loop runs, since a store in it may seem to change the pointer that the address comes from.
#include "translator/transforms/sanitize/repeated_checks.hpp"

#include "format/shadow.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral checkName = "sanitizer.checkAccess";
enum CheckOperand : std::uint8_t { checkedAddress = 1, checkedSize, checkedFlags };

bool keepsChecksValid(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call) return !instruction.isAtomic();
  const llvm::StringRef name = calleeName(*call);
  return name != barrierName &&
         (name == checkName || call->doesNotAccessMemory() || llvm::isa<llvm::IntrinsicInst>(call) ||
          name == "sanitizer.failInLocal" || call->doesNotReturn());
}

bool keepsChecksValid(const llvm::Loop& loop) {
  return llvm::all_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::all_of(*block, [](const llvm::Instruction& one) { return keepsChecksValid(one); });
  });
}

bool followsCounter(llvm::Value* address, const llvm::Loop& loop) {
  llvm::SetVector<llvm::Value*> sources;
  sources.insert(address);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    auto* source = llvm::dyn_cast<llvm::Instruction>(sources[next]);
    if (!source || !loop.contains(source)) continue;
    if (llvm::isa<llvm::PHINode>(source) && source->getParent() == loop.getHeader()) return true;
    sources.insert(source->value_op_begin(), source->value_op_end());
  }
  return false;
}

/// A plain write is excused by its value, which may change.
bool dependsOnlyOnAddress(const llvm::CallBase& check) {
  const std::uint64_t flags = llvm::cast<llvm::ConstantInt>(check.getArgOperand(checkedFlags))->getZExtValue();
  return llvm::isa<llvm::Constant>(check.getArgOperand(checkedSize)) &&
         (flags & (format::writeAccess | format::updateAccess)) != format::writeAccess;
}

struct Repeat {
  llvm::CallBase* check;
  llvm::Instruction* beforeLoop;
};

void skip(const Repeat& repeat) {
  llvm::IRBuilder<> builder(&repeat.check->getFunction()->front().front());
  llvm::Value* address = repeat.check->getArgOperand(checkedAddress);
  llvm::AllocaInst* last = builder.CreateAlloca(address->getType(), nullptr, "checked");
  llvm::AllocaInst* isFirst = builder.CreateAlloca(builder.getInt1Ty(), nullptr, "isFirst");
  builder.SetInsertPoint(repeat.beforeLoop);
  builder.CreateStore(builder.getInt64(0), last);
  builder.CreateStore(builder.getTrue(), isFirst);
  builder.SetInsertPoint(repeat.check);
  llvm::Value* hasMoved = builder.CreateICmpNE(address, builder.CreateLoad(address->getType(), last));
  llvm::Value* isNew = builder.CreateOr(builder.CreateLoad(builder.getInt1Ty(), isFirst), hasMoved);
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(isNew, repeat.check, false));
  repeat.check->moveBefore(&*builder.GetInsertPoint());
  builder.CreateStore(address, last);
  builder.CreateStore(builder.getFalse(), isFirst);
}

}  // namespace

void skipRepeatedChecks(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::DenseSet<const llvm::Loop*> quiet;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder())
    if (loop->getLoopPredecessor() && keepsChecksValid(*loop)) quiet.insert(loop);

  llvm::SmallVector<Repeat> repeats;
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) {
    const llvm::Loop* loop = loops.getLoopFor(call->getParent());
    if (calleeName(*call) == checkName && quiet.contains(loop) && dependsOnlyOnAddress(*call) &&
        !followsCounter(call->getArgOperand(checkedAddress), *loop))
      repeats.push_back({call, loop->getLoopPredecessor()->getTerminator()});
  }
  for (const Repeat& repeat : repeats) skip(repeat);
}

}  // namespace rhizome::translator
