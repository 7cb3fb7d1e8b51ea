// Splits aggregates and vectors by member, and unaligned or odd-sized scalars into the widest aligned integers.
#include "translator/legalize/accesses.hpp"

#include "translator/legalize/replace.hpp"

namespace rhizome::translator {
namespace {

/// The memory of one load or store, reached piece by piece.
class SplitAccess {
 public:
  SplitAccess(llvm::IRBuilderBase& builder, llvm::Instruction& access)
      : builder_(builder),
        layout_(access.getDataLayout()),
        pointer_(llvm::getLoadStorePointerOperand(&access)),
        alignment_(llvm::getLoadStoreAlignment(&access)),
        isVolatile_(access.isVolatile()),
        invariant_(access.getMetadata(llvm::LLVMContext::MD_invariant_load)) {}

  bool isLegal(llvm::Type* type, std::uint64_t offset) const {
    const bool isScalar = type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() ||
                          (type->isIntegerTy() && isMachineWidth(type->getIntegerBitWidth()));
    return isScalar && alignmentAt(offset).value() >= layout_.getTypeStoreSize(type);
  }

  llvm::Value* load(llvm::Type* type, std::uint64_t offset) {
    if (isLegal(type, offset)) {
      llvm::LoadInst* piece = builder_.CreateAlignedLoad(type, addressAt(offset), alignmentAt(offset), isVolatile_);
      piece->setMetadata(llvm::LLVMContext::MD_invariant_load, invariant_);
      return piece;
    }
    if (hasMembers(type)) {
      llvm::Value* whole = llvm::PoisonValue::get(type);
      forEachMember(type, [&](unsigned index, llvm::Type* member, std::uint64_t place) {
        llvm::Value* part = load(member, offset + place);
        whole = type->isVectorTy() ? builder_.CreateInsertElement(whole, part, index)
                                   : builder_.CreateInsertValue(whole, part, index);
      });
      return whole;
    }
    llvm::Value* bits = builder_.getIntN(layout_.getTypeSizeInBits(type), 0);
    forEachPiece(type, offset, [&](llvm::Type* piece, std::uint64_t place) {
      llvm::Value* part = builder_.CreateZExtOrTrunc(load(piece, offset + place), bits->getType());
      bits = builder_.CreateOr(bits, builder_.CreateShl(part, 8 * place));
    });
    return builder_.CreateBitOrPointerCast(bits, type);
  }

  void store(llvm::Value* value, std::uint64_t offset) {
    llvm::Type* type = value->getType();
    if (isLegal(type, offset)) {
      builder_.CreateAlignedStore(value, addressAt(offset), alignmentAt(offset), isVolatile_);
    } else if (hasMembers(type)) {
      forEachMember(type, [&](unsigned index, llvm::Type*, std::uint64_t place) {
        store(type->isVectorTy() ? builder_.CreateExtractElement(value, index)
                                 : builder_.CreateExtractValue(value, index),
              offset + place);
      });
    } else {
      llvm::Value* bits = builder_.CreateBitOrPointerCast(value, builder_.getIntNTy(layout_.getTypeSizeInBits(type)));
      forEachPiece(type, offset, [&](llvm::Type* piece, std::uint64_t place) {
        store(builder_.CreateZExtOrTrunc(builder_.CreateLShr(bits, 8 * place), piece), offset + place);
      });
    }
  }

 private:
  llvm::Align alignmentAt(std::uint64_t offset) const { return llvm::commonAlignment(alignment_, offset); }

  llvm::Value* addressAt(std::uint64_t offset) {
    return builder_.CreateInBoundsPtrAdd(pointer_, builder_.getInt64(offset));
  }

  /// A vector of bits is packed, and so is treated as one integer.
  bool hasMembers(llvm::Type* type) const {
    return type->isAggregateType() || (type->isVectorTy() && layout_.typeSizeEqualsStoreSize(type->getScalarType()));
  }

  void forEachMember(llvm::Type* type, llvm::function_ref<void(unsigned, llvm::Type*, std::uint64_t)> visit) const {
    if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
      for (const auto [index, member] : llvm::enumerate(record->elements()))
        visit(index, member, layout_.getStructLayout(record)->getElementOffset(index));
      return;
    }
    llvm::Type* element = type->getContainedType(0);
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    const std::uint64_t stride = vector ? layout_.getTypeStoreSize(element) : layout_.getTypeAllocSize(element);
    for (unsigned index = 0; index < (vector ? vector->getNumElements() : type->getArrayNumElements()); ++index)
      visit(index, element, index * stride);
  }

  /// Covers a scalar with the widest integers that are aligned.
  void forEachPiece(llvm::Type* type, std::uint64_t offset,
                    llvm::function_ref<void(llvm::Type*, std::uint64_t)> visit) const {
    const std::uint64_t size = layout_.getTypeStoreSize(type);
    for (std::uint64_t place = 0; place < size;) {
      const std::uint64_t bytes =
          std::min({alignmentAt(offset + place).value(), llvm::bit_floor(size - place), sizeof(std::uint64_t)});
      visit(builder_.getIntNTy(8 * bytes), place);
      place += bytes;
    }
  }

  llvm::IRBuilderBase& builder_;
  const llvm::DataLayout& layout_;
  llvm::Value* pointer_;
  llvm::Align alignment_;
  bool isVolatile_;
  llvm::MDNode* invariant_;
};

/// An item variable of type i1 is printed as a `bool`, so it needs no widening to a byte.
bool isItemFlag(const llvm::Value* pointer, const llvm::Type* type) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer);
  return variable && variable->isThreadLocal() && variable->getValueType() == type && type->isIntegerTy(1);
}

}  // namespace

void splitAccesses(llvm::Function& function) {
  for (llvm::Instruction* access : instructionsIn<llvm::Instruction>(function)) {
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) || access->isAtomic()) continue;
    llvm::Type* type = llvm::getLoadStoreType(access);
    SimplifyingBuilder builder(*access);
    SplitAccess pieces(builder, *access);
    if (pieces.isLegal(type, 0) || isItemFlag(llvm::getLoadStorePointerOperand(access), type)) continue;
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(access)) {
      pieces.store(store->getValueOperand(), 0);
      store->eraseFromParent();
    } else {
      replaceInstruction(*access, *pieces.load(type, 0));
    }
  }
}

}  // namespace rhizome::translator
