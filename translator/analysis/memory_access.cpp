// An access of unknown length, and a pointer that is passed to a function without a body, may reach any distance.
#include "translator/analysis/memory_access.hpp"

#include <llvm/Analysis/MemoryLocation.h>

#include "translator/analysis/allocator_calls.hpp"
#include "translator/support/clang_names.hpp"

namespace rhizome::translator {
namespace {

/// Whether a floating-point value may be just copied bytes, as when LLVM turns a `memcpy` of a pointer into a move.
bool mayBeBytes(const llvm::Value& stored) {
  llvm::SetVector<const llvm::Value*> sources;
  sources.insert(&stored);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    const llvm::Value* value = sources[next];
    if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::InsertElementInst, llvm::ExtractElementInst,
                  llvm::ShuffleVectorInst, llvm::FreezeInst>(value)) {
      for (const llvm::Value* operand : llvm::cast<llvm::User>(value)->operand_values())
        if (operand->getType()->isFPOrFPVectorTy()) sources.insert(operand);
    } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(value)) {
      if (!call->getCalledFunction()->isDeclaration()) return true;
    } else if (llvm::isa<llvm::BitCastInst>(value) ||
               !llvm::isa<llvm::ConstantData, llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst>(value)) {
      return true;
    }
  }
  return false;
}

llvm::SmallVector<MemoryAccess, 2> memoryAccessesOfCall(llvm::CallBase& call) {
  if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block->getLength());
    const std::uint64_t size = length ? length->getZExtValue() : 0;
    llvm::SmallVector<MemoryAccess, 2> accesses{{block->getRawDest(), size, true}};
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
      accesses.push_back({copy->getRawSource(), size, false});
    return accesses;
  }
  if (call.doesNotAccessMemory() || llvm::isAssumeLikeIntrinsic(&call)) return {};
  const llvm::Function& callee = *call.getCalledFunction();
  llvm::SmallVector<MemoryAccess, 2> accesses;
  for (const llvm::Use& argument : call.args()) {
    if (!argument->getType()->isPointerTy()) continue;
    if (callee.isDeclaration() || isAllocator(callee))
      accesses.append({{argument, 0, true}, {argument, 0, false}});
    else if (llvm::Type* copied = call.getParamByValType(argument.getOperandNo()))
      accesses.push_back({argument, call.getDataLayout().getTypeAllocSize(copied), false});
  }
  return accesses;
}

}  // namespace

std::uint64_t accessSize(const llvm::Instruction& access) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  return access.getDataLayout().getTypeStoreSize((store ? store->getValueOperand() : &access)->getType());
}

llvm::SmallVector<MemoryAccess, 2> memoryAccessesOf(llvm::Instruction& instruction) {
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return memoryAccessesOfCall(*call);
  const std::optional<llvm::MemoryLocation> place = llvm::MemoryLocation::getOrNone(&instruction);
  if (!place) return {};
  auto* pointer = const_cast<llvm::Value*>(place->Ptr);
  const std::uint64_t size = place->Size.hasValue() ? place->Size.getValue().getFixedValue() : 0;
  llvm::SmallVector<MemoryAccess, 2> accesses;
  if (!llvm::isa<llvm::LoadInst>(instruction)) accesses.push_back({pointer, size, true});
  if (!llvm::isa<llvm::StoreInst>(instruction)) accesses.push_back({pointer, size, false});
  return accesses;
}

bool isTypedAccess(const llvm::Instruction& instruction) {
  using enum clang_names::AccessedType;
  const clang_names::AccessedType type = clang_names::accessedType(instruction);
  if (llvm::isa<llvm::LoadInst>(instruction)) return type == Pointer;
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return update->isFloatingPointOperation() || update->getType()->isIntegerTy(32);
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  if (!store) return false;
  const llvm::Value& stored = *store->getValueOperand();
  if (stored.getType()->isFPOrFPVectorTy()) return type == Number || !mayBeBytes(stored);
  return stored.getType()->isIntegerTy() && type == Number;
}

bool isAllocator(const llvm::Function& function) { return allocatorEntryOf(function).has_value(); }

}  // namespace rhizome::translator
