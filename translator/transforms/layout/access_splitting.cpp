// The pieces are put together by shifts, which LLVM folds away where the code only takes them apart again.
#include "translator/transforms/layout/access_splitting.hpp"

#include "translator/analysis/memory_access.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint64_t longestSplitCopy = 128;
constexpr std::uint64_t copiedWordBytes = 4;

/// Makes accesses in place of one instruction, with what the analyses have said of it.
class PieceBuilder : public llvm::IRBuilder<> {
 public:
  explicit PieceBuilder(llvm::Instruction& whole) : llvm::IRBuilder<>(&whole), whole_(whole) {}

  llvm::Value* load(llvm::Type* type, llvm::Value* pointer, llvm::Align alignment, std::uint64_t offset) {
    return note(CreateAlignedLoad(type, at(pointer, offset), llvm::commonAlignment(alignment, offset)));
  }
  void store(llvm::Value* value, llvm::Value* pointer, llvm::Align alignment, std::uint64_t offset) {
    note(CreateAlignedStore(value, at(pointer, offset), llvm::commonAlignment(alignment, offset)));
  }

  llvm::SmallVector<llvm::Instruction*> pieces;

 private:
  llvm::Value* at(llvm::Value* pointer, std::uint64_t offset) {
    return CreateConstInBoundsGEP1_64(getInt8Ty(), pointer, offset);
  }
  llvm::Value* note(llvm::Instruction* piece) {
    piece->copyMetadata(whole_, {llvm::LLVMContext::MD_alias_scope, llvm::LLVMContext::MD_noalias,
                                 llvm::LLVMContext::MD_invariant_load});
    return pieces.emplace_back(piece);
  }

  llvm::Instruction& whole_;
};

}  // namespace

llvm::SmallVector<llvm::Instruction*> splitAccess(llvm::Instruction& access, std::uint64_t pieceBytes) {
  llvm::Type* type = llvm::getLoadStoreType(&access);
  const std::uint64_t size = accessSize(access);
  const bool isVector = type->isVectorTy() && type->getScalarSizeInBits() == 8 * pieceBytes;
  const bool isNumber = (type->isIntegerTy() || type->isFloatTy() || type->isDoubleTy()) && size <= 8 &&
                        type->getScalarSizeInBits() == 8 * size && size > pieceBytes && size % pieceBytes == 0;
  if (!(isVector || isNumber) || access.isAtomic() || access.isVolatile()) return {};

  PieceBuilder builder(access);
  llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
  const llvm::Align alignment = llvm::getLoadStoreAlignment(&access);
  llvm::Type* piece = isVector ? type->getScalarType() : builder.getIntNTy(8 * pieceBytes);
  llvm::Type* whole = isVector ? type : builder.getIntNTy(8 * size);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    llvm::Value* value = builder.CreateBitCast(store->getValueOperand(), whole);
    for (std::uint64_t offset = 0; offset < size; offset += pieceBytes)
      builder.store(isVector ? builder.CreateExtractElement(value, offset / pieceBytes)
                             : builder.CreateTrunc(builder.CreateLShr(value, 8 * offset), piece),
                    pointer, alignment, offset);
  } else {
    llvm::Value* value = llvm::Constant::getNullValue(whole);
    for (std::uint64_t offset = 0; offset < size; offset += pieceBytes) {
      llvm::Value* part = builder.load(piece, pointer, alignment, offset);
      value = isVector ? builder.CreateInsertElement(value, part, offset / pieceBytes)
                       : builder.CreateOr(builder.CreateShl(builder.CreateZExt(part, whole), 8 * offset), value);
    }
    access.replaceAllUsesWith(builder.CreateBitCast(value, type));
  }
  access.eraseFromParent();
  return builder.pieces;
}

void splitCopy(llvm::MemTransferInst& copy) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  const llvm::Align from = copy.getSourceAlign().valueOrOne();
  const llvm::Align to = copy.getDestAlign().valueOrOne();
  if (!length || length->getZExtValue() > longestSplitCopy || copy.isVolatile()) return;
  const std::uint64_t size = length->getZExtValue();
  const std::uint64_t word = std::min(llvm::commonAlignment(std::min(from, to), size).value(), copiedWordBytes);

  // All loads come first, since the two sides may overlap.
  PieceBuilder builder(copy);
  llvm::SmallVector<llvm::Value*> words;
  for (std::uint64_t offset = 0; offset < size; offset += word)
    words.push_back(builder.load(builder.getIntNTy(8 * word), copy.getRawSource(), from, offset));
  for (const auto [index, value] : llvm::enumerate(words)) builder.store(value, copy.getRawDest(), to, index * word);
  copy.eraseFromParent();
}

}  // namespace rhizome::translator
