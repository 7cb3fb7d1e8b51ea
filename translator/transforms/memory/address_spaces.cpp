// An escape analysis over the pointers that are derived from each object.
#include "translator/transforms/memory/address_spaces.hpp"

namespace rhizome::translator {
namespace {

using PointerSet = llvm::SetVector<llvm::Value*>;

PointerSet derivedPointers(llvm::ArrayRef<llvm::Value*> objects) {
  PointerSet pointers(objects.begin(), objects.end());
  for (std::size_t next = 0; next < pointers.size(); ++next)
    for (llvm::User* user : pointers[next]->users())
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(user))
        pointers.insert(user);
  return pointers;
}

bool takesOnly(const llvm::User& user, const PointerSet& pointers) {
  return llvm::all_of(user.operands(), [&](llvm::Value* operand) {
    return !operand->getType()->isPointerTy() || llvm::isa<llvm::UndefValue>(operand) || pointers.contains(operand);
  });
}

/// `last - first` means the same in every address space.
bool isDistance(const llvm::User* user, const PointerSet& pointers) {
  namespace match = llvm::PatternMatch;
  llvm::Value* last = nullptr;
  llvm::Value* first = nullptr;
  return match::match(
             user, match::m_Sub(match::m_PtrToInt(match::m_Value(last)), match::m_PtrToInt(match::m_Value(first)))) &&
         pointers.contains(last) && pointers.contains(first);
}

bool isConfined(const llvm::Use& use, const PointerSet& pointers) {
  const llvm::User* user = use.getUser();
  if (llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::FreezeInst>(user)) return true;
  if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user)) return use.getOperandNo() == 0;
  if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::ICmpInst>(user)) return takesOnly(*user, pointers);
  return llvm::isa<llvm::PtrToIntInst>(user) &&
         llvm::all_of(user->users(), [&](const llvm::User* next) { return isDistance(next, pointers); });
}

bool escapes(llvm::Value* object, const PointerSet& pointers) {
  return llvm::any_of(derivedPointers(object), [&](const llvm::Value* pointer) {
    return !llvm::all_of(pointer->uses(), [&](const llvm::Use& use) { return isConfined(use, pointers); });
  });
}

}  // namespace

llvm::SetVector<llvm::Value*> confinedObjects(llvm::ArrayRef<llvm::Value*> candidates) {
  PointerSet objects(candidates.begin(), candidates.end());
  for (bool shrunk = true; shrunk;) {
    const PointerSet pointers = derivedPointers(objects.getArrayRef());
    shrunk = objects.remove_if([&](llvm::Value* object) { return escapes(object, pointers); });
  }
  return objects;
}

void moveToAddressSpace(llvm::ArrayRef<llvm::Value*> objects, unsigned addressSpace) {
  const auto retypeUndefinedOperands = [](llvm::User& user, llvm::PointerType* type) {
    for (llvm::Use& operand : user.operands())
      if (operand->getType()->isPointerTy() && llvm::isa<llvm::UndefValue>(operand))
        operand.set(llvm::PoisonValue::get(type));
  };
  for (llvm::Value* pointer : derivedPointers(objects)) {
    llvm::PointerType* type = llvm::PointerType::get(pointer->getContext(), addressSpace);
    pointer->mutateType(type);
    for (llvm::User* user : pointer->users())
      if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::ICmpInst>(user)) retypeUndefinedOperands(*user, type);
  }
}

}  // namespace rhizome::translator
