#include "translator/analysis/touches.hpp"

#include <llvm/Analysis/MemoryLocation.h>

#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

/// The name of the type that Clang gave the access for alias analysis; empty if it gave none.
llvm::StringRef accessType(const llvm::Instruction& instruction) {
  const llvm::MDNode* tag = instruction.getMetadata(llvm::LLVMContext::MD_tbaa);
  if (!tag) return "";
  const auto* name = llvm::dyn_cast<llvm::MDString>(llvm::cast<llvm::MDNode>(tag->getOperand(1))->getOperand(0));
  return name ? name->getString() : "";
}

bool isNumberType(llvm::StringRef type) {
  return !type.empty() && type != "omnipotent char" && !type.ends_with("pointer");
}

/// Whether a floating-point value may be no more than some bytes on their way, as in a `memcpy` of a pointer.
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

llvm::SmallVector<Touch, 2> touchesOfCall(llvm::CallBase& call) {
  if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block->getLength());
    const std::uint64_t size = length ? length->getZExtValue() : 0;
    llvm::SmallVector<Touch, 2> touches{{block->getRawDest(), size, true}};
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
      touches.push_back({copy->getRawSource(), size, false});
    return touches;
  }
  if (call.doesNotAccessMemory() || llvm::isAssumeLikeIntrinsic(&call)) return {};
  const llvm::Function& callee = *call.getCalledFunction();
  llvm::SmallVector<Touch, 2> touches;
  for (const llvm::Use& argument : call.args()) {
    if (!argument->getType()->isPointerTy()) continue;
    if (callee.isDeclaration() || isAllocator(callee))
      touches.append({{argument, 0, true}, {argument, 0, false}});
    else if (llvm::Type* copied = call.getParamByValType(argument.getOperandNo()))
      touches.push_back({argument, call.getDataLayout().getTypeAllocSize(copied), false});
  }
  return touches;
}

}  // namespace

llvm::SmallVector<Touch, 2> touchesOf(llvm::Instruction& instruction) {
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return touchesOfCall(*call);
  const std::optional<llvm::MemoryLocation> place = llvm::MemoryLocation::getOrNone(&instruction);
  if (!place) return {};
  auto* pointer = const_cast<llvm::Value*>(place->Ptr);
  const std::uint64_t size = place->Size.hasValue() ? place->Size.getValue().getFixedValue() : 0;
  llvm::SmallVector<Touch, 2> touches;
  if (!llvm::isa<llvm::LoadInst>(instruction)) touches.push_back({pointer, size, true});
  if (!llvm::isa<llvm::StoreInst>(instruction)) touches.push_back({pointer, size, false});
  return touches;
}

bool isTypedAccess(const llvm::Instruction& instruction) {
  const llvm::StringRef type = accessType(instruction);
  if (llvm::isa<llvm::LoadInst>(instruction)) return type == "any pointer";
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return update->isFloatingPointOperation() || update->getType()->isIntegerTy(32);
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  if (!store) return false;
  const llvm::Value& stored = *store->getValueOperand();
  if (stored.getType()->isFPOrFPVectorTy()) return isNumberType(type) || !mayBeBytes(stored);
  return stored.getType()->isIntegerTy() && isNumberType(type);
}

bool isAllocator(const llvm::Function& function) {
  if (!function.getName().starts_with("_ZN7rhizome6device")) return false;
  return llvm::is_contained(
      {"rhizome::device::allocate", "rhizome::device::allocateAligned", "rhizome::device::release"},
      sourceName(function));
}

}  // namespace rhizome::translator
