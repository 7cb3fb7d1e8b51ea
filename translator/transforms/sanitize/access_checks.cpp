// Finds all accesses and their bases first, since splitting blocks would upset the phis of those.
#include "translator/transforms/sanitize/access_checks.hpp"

#include <llvm/IR/MDBuilder.h>

#include "format/shadow.hpp"
#include "translator/analysis/barrier_intervals.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/support/base_pointers.hpp"
#include "translator/support/local_uses.hpp"
#include "translator/transforms/barriers/convergence.hpp"
#include "translator/transforms/sanitize/library.hpp"
#include "translator/transforms/sanitize/locals.hpp"

namespace rhizome::translator {
namespace {

/// With more reads than this, the quick tests would cost the driver's compiler more than they save.
constexpr std::size_t mostQuickTests = 200;

struct CheckedAccess {
  llvm::Instruction* instruction;
  llvm::Value* base;
  llvm::Value* address;
  llvm::Value* size;
  bool isWrite;
  bool isUpdate = false;

  /// What a device needs. Wider accesses are split into words, and those of several elements into bytes if need be.
  [[nodiscard]] std::uint64_t alignment() const {
    llvm::Align wanted;
    if (const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(instruction))
      wanted =
          (isWrite ? bulk->getDestAlign() : llvm::cast<llvm::MemTransferInst>(bulk)->getSourceAlign()).valueOrOne();
    else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
      wanted = llvm::getLoadStoreAlignment(instruction);
    else
      wanted = llvm::Align(llvm::cast<llvm::ConstantInt>(size)->getZExtValue());
    const auto* fixedSize = llvm::dyn_cast<llvm::ConstantInt>(size);
    const std::uint64_t widest =
        fixedSize ? llvm::bit_floor(std::max<std::uint64_t>(fixedSize->getZExtValue(), 1)) : UINT64_MAX;
    return std::min({wanted.value(), widest, std::uint64_t{sizeof(std::uint64_t)}});
  }

  [[nodiscard]] std::uint32_t flags() const {
    return (isWrite ? format::writeAccess : 0U) | (isUpdate ? format::updateAccess : 0U) |
           (instruction->isAtomic() ? format::atomicAccess : 0U) | (alignment() - 1) << format::accessAlignmentShift;
  }
};

/// Whether `access` lies within the first `bytes` from its base, whatever the launch.
bool isWithin(const CheckedAccess& access, std::uint64_t bytes) {
  llvm::APInt offset(64, 0);
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access.size);
  return size && size->getZExtValue() <= bytes &&
         access.address->stripAndAccumulateConstantOffsets(access.instruction->getDataLayout(), offset, true) ==
             access.base &&
         offset.ule(bytes - size->getZExtValue());
}

bool readsConstant(const CheckedAccess& access) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(access.base);
  return variable && variable->isConstant() && variable->hasInitializer() && !access.isWrite &&
         isWithin(access, variable->getDataLayout().getTypeAllocSize(variable->getValueType()));
}

/// If `write` completes the likes of `x += 1`, the check of that read serves both. Returns whether it does.
bool joinsEarlierRead(const CheckedAccess& write, std::vector<CheckedAccess>& accesses) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(write.instruction);
  if (!store || store->isAtomic() || !store->getDebugLoc()) return false;
  const llvm::Instruction* earlier = store->getPrevNode();
  while (earlier && !earlier->mayHaveSideEffects() && !earlier->isAtomic() &&
         llvm::getLoadStorePointerOperand(earlier) != write.address)
    earlier = earlier->getPrevNode();
  const auto* load = llvm::dyn_cast_or_null<llvm::LoadInst>(earlier);
  if (!load || !load->isSimple() || load->getType() != store->getValueOperand()->getType() || !load->getDebugLoc() ||
      load->getDebugLoc().getLine() != store->getDebugLoc().getLine())
    return false;
  for (CheckedAccess& read : llvm::reverse(accesses))
    if (read.instruction == load) return read.isWrite = read.isUpdate = true;
  return false;
}

void addAccessesOf(llvm::Function& function, std::vector<CheckedAccess>& accesses) {
  BasePointers bases(BasePointers::Integers::Stop);
  const auto baseOf = [&](llvm::Value* address) {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
    const bool isOne = objects.size() == 1 && !llvm::isa<llvm::PHINode, llvm::SelectInst>(objects.front());
    return isOne ? const_cast<llvm::Value*>(objects.front()) : bases.of(address);
  };
  for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function)) {
    auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(instruction);
    if (!bulk && llvm::isa<llvm::CallBase>(instruction)) continue;
    llvm::SmallVector<MemoryAccess, 2> found = memoryAccessesOf(*instruction);
    if (!bulk && found.size() > 1) found.pop_back();  // An atomic update counts as a write.
    // The check of a copy's target reads its source.
    for (const auto& [address, bytes, isWrite] : llvm::reverse(found)) {
      if (isInternalPointer(*address)) continue;
      llvm::Value* size = bulk ? bulk->getLength() : llvm::IRBuilder<>(instruction).getInt64(bytes);
      const CheckedAccess access{instruction, baseOf(address), address, size, isWrite};
      if (!readsConstant(access) && !joinsEarlierRead(access, accesses)) accesses.push_back(access);
    }
  }
}

/// Moves `builder` into a new block, which runs if `condition` holds, as it rarely does.
void enterRarely(llvm::IRBuilderBase& builder, llvm::Value* condition, bool isLast) {
  llvm::MDNode* weights = llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), isLast, weights));
}

/// The distance of the access from `start`, and whether it leaves the `size` bytes from there.
std::pair<llvm::Value*, llvm::Value*> measure(llvm::IRBuilderBase& builder, const CheckedAccess& access,
                                              llvm::Value* start, llvm::Value* size) {
  llvm::Value* offset = builder.CreateSub(builder.CreatePtrToInt(access.address, builder.getInt64Ty()), start);
  llvm::Value* bytes = builder.CreateZExt(access.size, builder.getInt64Ty());
  // This limit depends on no index, so it leaves loops.
  llvm::Value* limit =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, builder.CreateAdd(size, builder.getInt64(1)), bytes);
  return {offset, builder.CreateICmpUGE(offset, limit)};
}

void checkInLocal(const CheckedAccess& access, llvm::AllocaInst& local, FaultSites& faults) {
  const std::uint64_t bytes = *local.getAllocationSize(local.getDataLayout());
  if (isWithin(access, bytes)) return;
  llvm::IRBuilder<> builder(access.instruction);
  llvm::Value* position = faults.position(*local.getModule(), access.instruction->getDebugLoc());
  llvm::Value* size = builder.getInt64(bytes);
  const auto [offset, leaves] = measure(builder, access, builder.CreatePtrToInt(&local, builder.getInt64Ty()), size);
  enterRarely(builder, builder.CreateAnd(leaves, builder.CreateIsNotNull(access.size)), /*isLast=*/true);
  llvm::Value* firstOutside = builder.CreateSelect(builder.CreateICmpULT(offset, size), size, offset);
  callSanitizer(builder, "failInLocal",
                {firstOutside, size, declarationOf(local, faults), builder.getInt32(access.flags()), position});
}

/// The value of a plain write, as "stdlib-cl/sanitizer/shadow.hpp" wants it. A pointer means a copy from there.
llvm::Value* writtenBy(llvm::Instruction& write, llvm::IRBuilderBase& builder) {
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&write)) return copy->getRawSource();
  if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&write))
    return builder.CreateMul(builder.CreateZExt(fill->getValue(), builder.getInt64Ty()),
                             builder.getInt64(~0ULL / 0xFF));
  llvm::Value* value = llvm::cast<llvm::StoreInst>(write).getValueOperand();
  llvm::Type* type = value->getType();
  if (type->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
  if (const std::uint64_t bits = type->getPrimitiveSizeInBits(); bits != 0 && bits <= 64)
    return builder.CreateFreeze(builder.CreateBitCast(value, builder.getIntNTy(bits)));
  llvm::AllocaInst* copy = llvm::IRBuilder<>(&write.getFunction()->getEntryBlock().front()).CreateAlloca(type);
  builder.CreateStore(value, copy);
  return copy;
}

/// Memory that is known to be alive and free of writers, so that a read inside it needs no other check.
struct SafeExtent {
  llvm::Value* start;
  llvm::Value* size;
};

class SafeExtents {
 public:
  SafeExtents(llvm::Function& kernel, llvm::ArrayRef<CheckedAccess> accesses)
      : asksMap_(static_cast<std::size_t>(llvm::count_if(accesses, isPlainRead)) <= mostQuickTests) {
    for (llvm::GlobalVariable* variable : sharedVariables(*kernel.getParent())) {
      variable->removeDeadConstantUsers();
      onlyRead_[variable] = whereOnlyRead(*variable, kernel);
    }
  }

  std::optional<SafeExtent> of(const CheckedAccess& access, llvm::IRBuilderBase& builder) const {
    if (!isPlainRead(access)) return std::nullopt;
    if (const auto shared = onlyRead_.find(access.base); shared != onlyRead_.end()) {
      if (!shared->second.contains(access.instruction)) return std::nullopt;
      llvm::Type* type = llvm::cast<llvm::GlobalVariable>(access.base)->getValueType();
      return SafeExtent{builder.CreatePtrToInt(access.base, builder.getInt64Ty()),
                        builder.getInt64(access.instruction->getDataLayout().getTypeAllocSize(type))};
    }
    if (!asksMap_) return std::nullopt;
    llvm::Value* extent = callSanitizer(builder, "readOnlyExtent", access.base, SanitizerEffects::None);
    return SafeExtent{builder.CreateExtractValue(extent, 0), builder.CreateExtractValue(extent, 1)};
  }

 private:
  static bool isPlainRead(const CheckedAccess& access) {
    return !access.isWrite && !access.instruction->isAtomic() && !llvm::isa<llvm::AllocaInst>(access.base);
  }

  bool asksMap_;
  llvm::DenseMap<const llvm::Value*, llvm::DenseSet<const llvm::Instruction*>> onlyRead_;  ///< By shared variable.
};

void checkInMap(const CheckedAccess& access, const SafeExtents& extents, FaultSites& faults) {
  llvm::Instruction& instruction = *access.instruction;
  llvm::IRBuilder<> builder(&instruction);
  llvm::Value* position = faults.position(*instruction.getModule(), instruction.getDebugLoc());
  llvm::Value* value = access.isWrite && !access.isUpdate && !instruction.isAtomic() ? writtenBy(instruction, builder)
                                                                                     : builder.getInt64(0);
  if (const std::optional<SafeExtent> safe = extents.of(access, builder)) {
    llvm::Value* leaves = measure(builder, access, safe->start, safe->size).second;
    llvm::Value* skew =
        builder.CreateAnd(builder.CreatePtrToInt(access.address, builder.getInt64Ty()), access.alignment() - 1);
    enterRarely(builder, builder.CreateOr(leaves, builder.CreateIsNotNull(skew)), /*isLast=*/false);
  }
  const bool isCopy = value->getType()->isPointerTy();
  llvm::Value* flags = builder.getInt32(access.flags() | (isCopy ? format::copyAccess : 0U));
  callSanitizer(builder, "checkAccess", {access.base, access.address, access.size, flags, value, position},
                isCopy ? SanitizerEffects::Any : SanitizerEffects::OnShadow);
}

}  // namespace

void checkAccesses(llvm::Function& kernel, FaultSites& faults) {
  std::vector<CheckedAccess> accesses;
  llvm::SetVector<llvm::AllocaInst*> mapped;
  for (llvm::Function* function : sanitizedFunctions(kernel)) {
    llvm::removeUnreachableBlocks(*function);
    for (const auto& [local, uses] : findLocalUses(*function))
      if (uses.escapes || uses.isMixed) mapped.insert(local);
    addAccessesOf(*function, accesses);
    // An address outside its object would be poison, and so would the test that finds it.
    for (llvm::GetElementPtrInst* element : instructionsIn<llvm::GetElementPtrInst>(*function))
      element->setNoWrapFlags(llvm::GEPNoWrapFlags::none());
  }

  const SafeExtents extents(kernel, accesses);
  for (const CheckedAccess& access : accesses) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(access.base); local && !mapped.contains(local))
      checkInLocal(access, *local, faults);
    else
      checkInMap(access, extents, faults);
  }
  for (llvm::AllocaInst* local : mapped) mapLocal(*local, faults);
}

}  // namespace rhizome::translator
