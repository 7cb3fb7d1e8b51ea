// Locals that share an access lie in one private array of the kernel, which an item variable points to. The others get
// arrays of their own, so that the driver can still keep them in registers once it has inlined the calls.
#include "translator/transforms/memory/private_locals.hpp"

#include <llvm/ADT/EquivalenceClasses.h>

#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/memory/local_pointers.hpp"
#include "translator/transforms/memory/locals.hpp"
#include "translator/transforms/memory/recursion.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint64_t firstPrivateAddress = std::uint64_t{1} << 62;
constexpr std::uint64_t distanceOfArrays = 1 << 16;

struct PrivateArray {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  llvm::Align alignment;
  llvm::GlobalVariable* start = nullptr;
};

struct PrivateAccess {
  llvm::Instruction* access;
  llvm::Value* local;  ///< One of those that it may mean.
  bool mayBeBuffer;
};

/// The smallest locals that need this pass and may have it, as far as the budget goes.
llvm::SetVector<llvm::Value*> chooseLocals(llvm::Module& module, std::optional<LocalPointers>& pointers) {
  FunctionSet recursive;
  for (const Cycle& cycle : recursiveCycles(module)) recursive.set_union(cycle);
  llvm::SmallVector<llvm::AllocaInst*> locals;
  for (llvm::Function& function : module)
    if (!recursive.contains(&function)) locals.append(instructionsIn<llvm::AllocaInst>(function));
  llvm::erase_if(locals, [](const llvm::AllocaInst* local) { return !local->isStaticAlloca(); });

  std::uint64_t room = privateBudget;
  const llvm::SetVector<llvm::Value*> plain = plainPrivateLocals(locals, room);
  llvm::erase_if(locals, [&](llvm::AllocaInst* local) { return plain.contains(local) || sizeOfLocal(*local) > room; });
  if (locals.empty()) return {};
  pointers.emplace(module);
  llvm::erase_if(locals, [&](llvm::AllocaInst* local) { return pointers->escapes(*local); });
  const llvm::SmallVector<llvm::Value*> chosen = smallestLocals(locals, room);
  return {chosen.begin(), chosen.end()};
}

void redirect(llvm::Instruction& access, const PrivateArray& array) {
  llvm::Use& pointer = access.getOperandUse(llvm::isa<llvm::StoreInst>(access) ? 1 : 0);
  llvm::IRBuilder<> builder(&access);
  llvm::Value* offset =
      builder.CreateSub(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), builder.getInt64(array.address));
  pointer.set(builder.CreatePtrAdd(builder.CreateLoad(array.start->getValueType(), array.start), offset));
}

void redirectIfPrivate(llvm::Instruction& access, const PrivateArray& array) {
  llvm::IRBuilder<> builder(&access);
  llvm::Value* address = builder.CreatePtrToInt(llvm::getLoadStorePointerOperand(&access), builder.getInt64Ty());
  llvm::Instruction* inPrivate = nullptr;
  llvm::Instruction* inBuffer = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(
      builder.CreateICmpUGE(address, builder.getInt64(firstPrivateAddress), "isPrivate"), &access, &inPrivate,
      &inBuffer);
  llvm::Instruction* copy = access.clone();
  copy->insertBefore(inPrivate);
  redirect(*copy, array);
  if (llvm::isa<llvm::LoadInst>(access)) {
    builder.SetInsertPoint(&access);
    llvm::PHINode* value = builder.CreatePHI(access.getType(), 2);
    value->takeName(&access);
    access.replaceAllUsesWith(value);
    value->addIncoming(copy, inPrivate->getParent());
    value->addIncoming(&access, inBuffer->getParent());
  }
  access.moveBefore(inBuffer);
}

void declare(PrivateArray& array, llvm::StringRef name, llvm::Function& kernel) {
  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  llvm::AllocaInst* storage =
      builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), array.size), privateSpace, nullptr, name);
  storage->setAlignment(array.alignment);
  const std::uint64_t number = (array.address - firstPrivateAddress) / distanceOfArrays;
  array.start = itemVariable(*kernel.getParent(), "locals" + std::to_string(number), storage->getType());
  builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateStore(storage, array.start);
}

}  // namespace

void privatizeLocals(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  // At a barrier, a CPU driver sets aside the private variables that it sees in use later, and these it might not see.
  if (!callsOf(module.getFunction(barrierName)).empty()) return;
  std::optional<LocalPointers> pointers;
  const llvm::SetVector<llvm::Value*> locals = chooseLocals(module, pointers);
  if (locals.empty()) return;

  llvm::EquivalenceClasses<llvm::Value*> together;
  std::vector<PrivateAccess> accesses;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& access : llvm::instructions(function)) {
      llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
      if (!address) continue;
      LocalTargets targets = pointers->of(*address);
      const std::size_t count = targets.objects.size();
      targets.objects.remove_if([&](const auto& target) { return !locals.contains(target.first); });
      if (targets.objects.empty()) continue;
      llvm::Value* first = targets.objects.front().first;
      for (llvm::Value* local : llvm::make_first_range(targets.objects)) together.unionSets(first, local);
      accesses.push_back({&access, first, targets.mayBeOther || targets.objects.size() < count});
    }
  }

  llvm::MapVector<llvm::Value*, PrivateArray> arrays;
  for (llvm::Value* each : locals) {
    auto* local = llvm::cast<llvm::AllocaInst>(each);
    const PrivateArray fresh{.address = firstPrivateAddress + arrays.size() * distanceOfArrays, .alignment = {}};
    PrivateArray& array = arrays.insert({together.getOrInsertLeaderValue(local), fresh}).first->second;
    const std::uint64_t offset = llvm::alignTo(array.size, local->getAlign());
    array.size = offset + std::max<std::uint64_t>(sizeOfLocal(*local), 1);
    array.alignment = std::max(array.alignment, local->getAlign());
    local->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), array.address + offset), local->getType()));
  }
  for (auto& [leader, array] : arrays) declare(array, leader->getName(), kernel);
  for (const auto& [access, local, mayBeBuffer] : accesses)
    (mayBeBuffer ? redirectIfPrivate : redirect)(*access, arrays[together.getLeaderValue(local)]);
  for (llvm::Value* local : locals) llvm::cast<llvm::AllocaInst>(local)->eraseFromParent();
}

}  // namespace rhizome::translator
