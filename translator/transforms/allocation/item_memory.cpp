// In the buffer, an access needs only another address. Private memory is another address space, so where a pointer may
// lead elsewhere too, the access is made in both branches of a test.
#include "translator/transforms/allocation/item_memory.hpp"

#include "format/item_memory.hpp"
#include "translator/analysis/allocator_calls.hpp"
#include "translator/analysis/item_escape.hpp"
#include "translator/analysis/item_pointers.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/allocation/item_blocks.hpp"
#include "translator/transforms/memory/address_spaces.hpp"
#include "translator/transforms/memory/locals.hpp"

namespace rhizome::translator {
namespace {

// Bytes of private memory for each work-item.
constexpr std::uint64_t mostHeapBytes = 4096;
constexpr std::uint64_t mostLocalBytes = 2048;

constexpr llvm::StringLiteral privateArrayName = "itemMemory";

/// Those that may see item memory.
FunctionSet functionsOutsideArena(llvm::Function& kernel) {
  FunctionSet functions;
  for (llvm::GlobalValue* global : reachableFrom({&kernel})) {
    auto* function = llvm::dyn_cast<llvm::Function>(global);
    if (!function || function->isDeclaration()) continue;
    const std::optional<AllocatorEntry> entry = allocatorEntryOf(*function);
    if (entry != AllocatorEntry::AllocateInArena && entry != AllocatorEntry::ReleaseInArena) functions.insert(function);
  }
  return functions;
}

bool hasItemHeap(llvm::Function& kernel) {
  return kernel.hasFnAttribute(localizedAttribute) &&
         llvm::any_of(functionsOutsideArena(kernel),
                      [](const llvm::Function* function) { return isItemHeap(*function); });
}

/// Around a barrier, a CPU would have to keep a copy for each item of the group.
bool mayBePrivate(const llvm::Function& kernel) {
  return !kernel.hasFnAttribute(bufferHeapAttribute) && !isSanitized(*kernel.getParent()) &&
         callsOf(kernel.getParent()->getFunction(barrierName)).empty();
}

/// The index of the address among an instruction's operands.
unsigned addressOperand(const llvm::Instruction& access) { return llvm::isa<llvm::StoreInst>(access) ? 1 : 0; }

llvm::Value& addressOf(const llvm::Instruction& access) { return *access.getOperand(addressOperand(access)); }

std::vector<llvm::Instruction*> accessesToRewrite(const FunctionSet& functions, const ItemPointers& pointers) {
  std::vector<llvm::Instruction*> accesses;
  for (llvm::Function* function : functions)
    for (llvm::Instruction& access : llvm::instructions(*function))
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access) &&
          addressOf(access).getType()->getPointerAddressSpace() == heapSpace &&
          pointers.mayBeItemMemory(addressOf(access)))
        accesses.push_back(&access);
  return accesses;
}

llvm::BasicBlock::iterator startOf(llvm::Function& kernel) {
  return kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

void placeInBuffer(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  llvm::IRBuilder<>(&*startOf(kernel)).CreateCall(&supportFunction(module, "support.startBufferHeap"));
  if (isSanitized(module)) return;  // Its heaps lie under their real addresses.
  const FunctionSet functions = functionsOutsideArena(kernel);
  llvm::Function& bufferAddress = supportFunction(module, "support.bufferAddress");
  for (llvm::Instruction* access : accessesToRewrite(functions, ItemPointers(functions, {})))
    access->setOperand(addressOperand(*access),
                       llvm::IRBuilder<>(access).CreateCall(&bufferAddress, &addressOf(*access)));
}

/// A private heap that is full is always a fault. Without the arena behind it, its functions are short.
void dropItemArena(llvm::Module& module) {
  for (llvm::CallBase* read : callsOf(module.getFunction("arg.itemArena")))
    if (isItemHeap(*read->getFunction())) read->replaceAllUsesWith(llvm::Constant::getNullValue(read->getType()));
  for (llvm::Function& function : module) {
    if (!isItemHeap(function)) continue;
    runLlvmPasses(function, "instsimplify,simplifycfg,dce");
    function.removeFnAttr(llvm::Attribute::NoInline);
  }
}

std::uint64_t bytesOfLocal(const llvm::Value& local) {
  return std::max<std::uint64_t>(sizeOfLocal(llvm::cast<llvm::AllocaInst>(local)), 1);
}

/// Offsets in a private item memory.
struct PrivateLayout {
  PrivateLayout(const FunctionSet& functions, bool hasHeap) {
    llvm::SmallVector<llvm::Value*> all;
    for (llvm::Function* function : functions) llvm::append_range(all, instructionsIn<llvm::AllocaInst>(*function));
    const llvm::SetVector<llvm::Value*> confined = confinedObjects(all);
    std::uint64_t room = privateBudget;
    for (llvm::Value* local : all)
      if (confined.contains(local) || local->getType()->getPointerAddressSpace() == privateSpace)
        room -= std::min(room, bytesOfLocal(*local));

    heapStart = format::firstItemOffset + (hasHeap ? format::itemListsBytes : 0);
    for (llvm::Value* value : all) {
      const auto& local = *llvm::cast<llvm::AllocaInst>(value);
      const std::uint64_t offset = llvm::alignTo(heapStart, local.getAlign());
      if (confined.contains(value) || !local.hasMetadata(staysMetadata) || local.getAddressSpace() != heapSpace ||
          offset + bytesOfLocal(local) > std::min(room, mostLocalBytes))
        continue;
      locals.push_back(value);
      offsets.push_back(offset);
      heapStart = offset + bytesOfLocal(local);
    }
    heapStart = llvm::alignTo(heapStart, format::granule);
    end = hasHeap ? std::clamp(room, heapStart, heapStart + mostHeapBytes) : heapStart;
  }

  llvm::SmallVector<llvm::Value*> locals;
  llvm::SmallVector<std::uint64_t> offsets;
  std::uint64_t heapStart;
  std::uint64_t end;
};

void goToPrivateArray(llvm::Instruction& access, llvm::AllocaInst& array) {
  llvm::IRBuilder<> builder(&access);
  llvm::Value* start = &array;
  if (access.getFunction() != array.getFunction())
    start = builder.CreateLoad(array.getType(), itemVariable(*array.getModule(), privateArrayName, array.getType()));
  llvm::Value* offset = builder.CreatePtrToInt(&addressOf(access), builder.getInt32Ty());
  access.setOperand(addressOperand(access),
                    builder.CreateInBoundsPtrAdd(start, builder.CreateZExt(offset, builder.getInt64Ty())));
  access.setMetadata(llvm::LLVMContext::MD_invariant_load, nullptr);
}

/// Makes `access` run only for other memory. Returns a copy, which runs for item memory.
llvm::Instruction& splitByAddress(llvm::Instruction& access) {
  llvm::IRBuilder<> builder(&access);
  llvm::Value* isItemMemory = builder.CreateICmpUGE(builder.CreatePtrToInt(&addressOf(access), builder.getInt64Ty()),
                                                    builder.getInt64(format::itemMemoryAddress), "isItemMemory");
  llvm::Instruction* ownEnd = nullptr;
  llvm::Instruction* otherEnd = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(isItemMemory, &access, &ownEnd, &otherEnd);
  llvm::Instruction* copy = access.clone();
  copy->insertBefore(ownEnd);
  if (!access.use_empty()) {
    llvm::PHINode* result = llvm::IRBuilder<>(&access).CreatePHI(access.getType(), 2);
    result->takeName(&access);
    access.replaceAllUsesWith(result);
    result->addIncoming(copy, ownEnd->getParent());
    result->addIncoming(&access, otherEnd->getParent());
  }
  access.moveBefore(otherEnd);
  return *copy;
}

/// Returns the size of the heap.
std::uint64_t placeInPrivateMemory(llvm::Function& kernel, bool hasHeap) {
  llvm::Module& module = *kernel.getParent();
  dropItemArena(module);
  const FunctionSet functions = functionsOutsideArena(kernel);
  const PrivateLayout layout(functions, hasHeap);
  if (!hasHeap && layout.locals.empty()) return 0;

  const ItemPointers pointers(functions, layout.locals);
  const std::vector<llvm::Instruction*> accesses = accessesToRewrite(functions, pointers);
  // Splitting makes phis that the analysis has not seen.
  llvm::DenseSet<const llvm::Instruction*> certain;
  for (const llvm::Instruction* access : accesses)
    if (pointers.isItemMemory(addressOf(*access))) certain.insert(access);

  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  llvm::AllocaInst* array = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), layout.end), privateSpace,
                                                 nullptr, privateArrayName);
  array->setAlignment(llvm::Align(format::granule));
  // A local must stay in its function's entry block, which is about to be split.
  for (llvm::Function* function : functions)
    for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(*function))
      if (local != &function->getEntryBlock().front()) local->moveBefore(&function->getEntryBlock().front());
  builder.SetInsertPoint(startOf(kernel));
  builder.CreateStore(array, itemVariable(module, privateArrayName, array->getType()));
  if (hasHeap)
    builder.CreateCall(&supportFunction(module, "support.startPrivateHeap"),
                       {builder.getInt32(layout.heapStart), builder.getInt32(layout.end)});

  for (llvm::Instruction* access : accesses)
    goToPrivateArray(certain.contains(access) ? *access : splitByAddress(*access), *array);
  for (const auto& [local, offset] : llvm::zip(layout.locals, layout.offsets)) {
    local->replaceAllUsesWith(
        builder.CreateIntToPtr(builder.getInt64(format::itemMemoryAddress + offset), local->getType()));
    llvm::cast<llvm::Instruction>(local)->eraseFromParent();
  }
  return layout.end - layout.heapStart;
}

}  // namespace

bool getsPrivateHeap(llvm::Function& kernel) { return hasItemHeap(kernel) && mayBePrivate(kernel); }

ItemMemory placeItemMemory(llvm::Function& kernel) {
  if (!kernel.hasFnAttribute(localizedAttribute)) return {};
  const bool hasHeap = hasItemHeap(kernel);
  if (mayBePrivate(kernel)) return {hasHeap, placeInPrivateMemory(kernel, hasHeap)};
  if (hasHeap) placeInBuffer(kernel);
  return {hasHeap, 0};
}

}  // namespace rhizome::translator
