// The smallest locals become private, up to a budget. The others get fixed offsets on the stack.
#include "translator/transforms/memory/locals.hpp"

#include "format/heap.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/memory/address_spaces.hpp"
#include "translator/transforms/memory/dynamic_stack.hpp"

namespace rhizome::translator {
namespace {

/// OpenCL has no atomics on private memory.
bool isUsedAtomically(const llvm::Value& pointer) {
  return llvm::any_of(pointer.users(), [](const llvm::User* user) {
    return llvm::cast<llvm::Instruction>(user)->isAtomic() ||
           (llvm::isa<llvm::GetElementPtrInst>(user) && isUsedAtomically(*user));
  });
}

void makeLocalsPrivate(llvm::Module& module) {
  llvm::SmallVector<llvm::AllocaInst*> locals;
  std::uint64_t room = privateBudget;
  for (llvm::Function& function : module) {
    for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(function)) {
      if (local->getAddressSpace() == privateSpace)
        room -= std::min(room, sizeOfLocal(*local));
      else
        locals.push_back(local);
    }
  }
  moveToAddressSpace(plainPrivateLocals(locals, room).getArrayRef(), privateSpace);
}

/// Without recursion a function has at most one frame at a time, so its locals have fixed places on the stack.
class StackLayout {
 public:
  explicit StackLayout(llvm::Function& kernel) : kernel_(kernel) {}

  /// Places the frame of `function` above those of all its callers, and returns where it ends.
  std::uint64_t frameEnd(llvm::Function& function) {
    if (const auto placed = ends_.find(&function); placed != ends_.end()) return placed->second;
    if (!started_.insert(&function).second) throw InternalError("recursion has not been lowered");
    std::uint64_t end = 0;
    for (llvm::CallBase* call : callsOf(&function)) end = std::max(end, frameEnd(*call->getFunction()));
    // Where frames overlap, a pointer to a local that has ended might find another function's.
    if (isSanitized(*function.getParent())) end = highest_;

    for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(function)) {
      if (local->getAddressSpace() == privateSpace) continue;
      const std::uint64_t offset = llvm::alignTo(end, std::min(local->getAlign(), llvm::Align(format::stackAlignment)));
      const std::uint64_t slack = local->getAlign() > format::stackAlignment ? local->getAlign().value() : 0;
      end = offset + slack + std::max<std::uint64_t>(sizeOfLocal(*local), 1);
      moveToStack(*local, offset);
    }
    highest_ = std::max(highest_, end);
    return ends_[&function] = end;
  }

  /// Starts the dynamic part of the stack above the `fixedBytes` of fixed frames.
  void startDynamicPart(std::uint64_t fixedBytes) {
    llvm::Module& module = *kernel_.getParent();
    llvm::Instruction* stack = stackOf(kernel_);
    const llvm::SmallVector<llvm::User*> fixedUsers(stack->users());
    llvm::IRBuilder<> builder(stack->getNextNode());
    llvm::Value* fixed = builder.getInt64(fixedBytes);
    llvm::Value* all = readArgument(builder, "stackBytes");
    llvm::Value* start = stack;
    if (stackOrderOf(module) == StackOrder::Interleaved) {
      // The lanes pool their stacks: first come the fixed frames of each, and then the interleaved words.
      llvm::Value* lanes = readStackLanes(builder);
      llvm::Value* index = builder.CreateCall(&supportFunction(module, "support.itemIndex"));
      llvm::Value* lane = builder.CreateAnd(index, builder.CreateSub(lanes, builder.getInt64(1)), "lane");
      llvm::Value* pool = builder.CreatePtrAdd(stack, builder.CreateNeg(builder.CreateMul(lane, all)), "pool");
      llvm::Value* frames = builder.CreatePtrAdd(pool, builder.CreateMul(lane, fixed), "frames");
      for (llvm::User* user : fixedUsers) user->replaceUsesOfWith(stack, frames);
      start = builder.CreatePtrAdd(pool, builder.CreateMul(lane, builder.getInt64(stackWordBytes)));
      fixed = builder.CreateMul(lanes, fixed);
      all = builder.CreateMul(lanes, all);
    }
    builder.CreateStore(builder.CreatePtrAdd(start, fixed), stackTop(module));
    builder.CreateStore(builder.CreatePtrAdd(start, all), stackLimit(module));
  }

 private:
  void moveToStack(llvm::AllocaInst& local, std::uint64_t offset) {
    llvm::Instruction* stack = stackOf(*local.getFunction());
    llvm::IRBuilder<> builder(stack->getNextNode());
    llvm::Value* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), stack, offset);
    if (local.getAlign() > format::stackAlignment) address = alignPointer(builder, address, local.getAlign().value());
    address->takeName(&local);
    local.replaceAllUsesWith(address);
    local.eraseFromParent();
  }

  /// The start of the item's stack, as a value in `function`.
  llvm::Instruction* stackOf(llvm::Function& function) {
    if (llvm::Instruction* known = stacks_.lookup(&function)) return known;
    llvm::Module& module = *function.getParent();
    llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (&function == &kernel_)
      return stacks_[&function] = builder.CreateCall(&supportFunction(module, "support.itemStack"), {}, "stack");

    const bool isFirstUse = stacks_.size() == stacks_.count(&kernel_);
    llvm::GlobalVariable* variable = itemVariable(module, "stack", builder.getPtrTy());
    if (isFirstUse) llvm::IRBuilder<>(stackOf(kernel_)->getNextNode()).CreateStore(stackOf(kernel_), variable);
    return stacks_[&function] = builder.CreateLoad(builder.getPtrTy(), variable, "stack");
  }

  llvm::Function& kernel_;
  std::uint64_t highest_ = 0;
  llvm::DenseMap<llvm::Function*, std::uint64_t> ends_;
  llvm::SmallPtrSet<llvm::Function*, 16> started_;
  llvm::DenseMap<llvm::Function*, llvm::Instruction*> stacks_;
};

}  // namespace

std::uint64_t sizeOfLocal(const llvm::AllocaInst& local) { return *local.getAllocationSize(local.getDataLayout()); }

llvm::SmallVector<llvm::Value*> smallestLocals(llvm::SmallVector<llvm::AllocaInst*> locals, std::uint64_t room) {
  llvm::stable_sort(locals, [](const llvm::AllocaInst* left, const llvm::AllocaInst* right) {
    return sizeOfLocal(*left) < sizeOfLocal(*right);
  });
  std::uint64_t total = 0;
  llvm::erase_if(locals, [&](const llvm::AllocaInst* local) { return (total += sizeOfLocal(*local)) > room; });
  return {locals.begin(), locals.end()};
}

llvm::SetVector<llvm::Value*> plainPrivateLocals(llvm::ArrayRef<llvm::AllocaInst*> locals, std::uint64_t& room) {
  llvm::SmallVector<llvm::Value*> candidates;
  for (llvm::AllocaInst* local : locals)
    if (!isUsedAtomically(*local)) candidates.push_back(local);
  llvm::SmallVector<llvm::AllocaInst*> confined;
  for (llvm::Value* local : confinedObjects(candidates)) confined.push_back(llvm::cast<llvm::AllocaInst>(local));
  llvm::SetVector<llvm::Value*> chosen = confinedObjects(smallestLocals(confined, room));
  for (llvm::Value* local : chosen) room -= sizeOfLocal(*llvm::cast<llvm::AllocaInst>(local));
  return chosen;
}

std::uint64_t placeLocals(llvm::Function& kernel) {
  makeLocalsPrivate(*kernel.getParent());
  StackLayout layout(kernel);
  std::uint64_t bytes = 0;
  for (llvm::Function& function : *kernel.getParent())
    if (!function.isDeclaration()) bytes = std::max(bytes, layout.frameEnd(function));
  bytes = llvm::alignTo(bytes, format::stackAlignment);
  if (growsStack(*kernel.getParent())) layout.startDynamicPart(bytes);
  return bytes;
}

std::uint64_t privateBytesOf(llvm::Function& kernel) {
  std::uint64_t bytes = 0;
  for (const llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(kernel)) bytes += sizeOfLocal(*local);
  return bytes;
}

}  // namespace rhizome::translator
