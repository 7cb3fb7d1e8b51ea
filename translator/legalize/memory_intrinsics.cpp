// Moves the widest unit that the alignment allows: unrolled for small constant sizes, and otherwise in a loop.
#include "translator/legalize/memory_intrinsics.hpp"

#include <llvm/Support/KnownBits.h>

#include "translator/legalize/replace.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint64_t widestUnit = 8;
/// More units than this are moved by a loop.
constexpr std::uint64_t mostUnrolledUnits = 8;

/// The alignment of `pointer`, up to the widest unit. A local's alignment is raised to that.
std::uint64_t alignmentOf(llvm::Value* pointer, llvm::MaybeAlign promised, const llvm::DataLayout& layout) {
  const bool isLocal = llvm::isa<llvm::AllocaInst>(pointer->stripPointerCasts());
  const llvm::Align known = llvm::getOrEnforceKnownAlignment(pointer, llvm::Align(isLocal ? widestUnit : 1), layout);
  return std::min(std::max(known, promised.valueOrOne()).value(), widestUnit);
}

class MemoryExpander {
 public:
  explicit MemoryExpander(llvm::MemIntrinsic& call)
      : call_(call),
        transfer_(llvm::dyn_cast<llvm::MemTransferInst>(&call)),
        builder_(call),
        size_(builder_.CreateZExt(call.getLength(), builder_.getInt64Ty())),
        unit_(alignmentOf(call.getRawDest(), call.getDestAlign(), call.getDataLayout())) {
    if (transfer_)
      unit_ =
          std::min(unit_, alignmentOf(transfer_->getRawSource(), transfer_->getSourceAlign(), call.getDataLayout()));
  }

  void expand() {
    if (const auto* size = llvm::dyn_cast<llvm::ConstantInt>(size_);
        size && size->getZExtValue() <= mostUnrolledUnits * unit_) {
      unroll(size->getZExtValue());
    } else if (mayOverlap()) {
      llvm::Instruction* forwards = nullptr;
      llvm::Instruction* backwards = nullptr;
      llvm::Value* movesDown = builder_.CreateICmpULE(call_.getRawDest(), transfer_->getRawSource());
      llvm::SplitBlockAndInsertIfThenElse(movesDown, &call_, &forwards, &backwards);
      loopOverAll(*forwards, false);
      loopOverAll(*backwards, true);
    } else {
      loopOverAll(call_, false);
    }
    call_.eraseFromParent();
  }

 private:
  /// Distinct variables cannot overlap. Comparing their addresses anyway would force a local out of private memory.
  bool mayOverlap() const {
    if (!llvm::isa<llvm::MemMoveInst>(call_)) return false;
    const llvm::Value* to = llvm::getUnderlyingObject(call_.getRawDest());
    const llvm::Value* from = llvm::getUnderlyingObject(transfer_->getRawSource());
    const auto isObject = [](const llvm::Value* base) {
      return llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(base);
    };
    return to == from || !isObject(to) || !isObject(from);
  }

  llvm::Value* read(std::uint64_t unit, llvm::Value* index) {
    llvm::IntegerType* type = builder_.getIntNTy(8 * unit);
    if (transfer_)
      return builder_.CreateAlignedLoad(type, builder_.CreateInBoundsGEP(type, transfer_->getRawSource(), index),
                                        llvm::Align(unit), call_.isVolatile(), "word");
    llvm::Value* byte = builder_.CreateZExt(llvm::cast<llvm::MemSetInst>(call_).getValue(), type);
    return builder_.CreateMul(byte, builder_.getInt(llvm::APInt::getSplat(8 * unit, llvm::APInt(8, 1))), "fill");
  }

  void write(llvm::Value* value, llvm::Value* index) {
    builder_.CreateAlignedStore(value, builder_.CreateInBoundsGEP(value->getType(), call_.getRawDest(), index),
                                llvm::Align(value->getType()->getIntegerBitWidth() / 8), call_.isVolatile());
  }

  /// Reads everything before it writes, which suits memmove too.
  void unroll(std::uint64_t size) {
    llvm::SmallVector<std::pair<llvm::Value*, llvm::Value*>> pieces;
    for (std::uint64_t offset = 0, unit = unit_; offset < size; offset += unit) {
      while (unit > size - offset) unit /= 2;
      llvm::Value* index = builder_.getInt64(offset / unit);
      pieces.emplace_back(read(unit, index), index);
    }
    for (const auto& [value, index] : pieces) write(value, index);
  }

  /// Whole units, and then the bytes that are left.
  void loopOverAll(llvm::Instruction& before, bool backwards) {
    moveBefore(before);
    const bool hasTail =
        llvm::computeKnownBits(size_, call_.getDataLayout()).countMinTrailingZeros() < llvm::Log2_64(unit_);
    llvm::Value* units = builder_.CreateLShr(size_, llvm::Log2_64(unit_), "words");
    llvm::Value* tail = hasTail ? builder_.CreateAnd(size_, -unit_, "tail") : nullptr;
    if (hasTail && backwards) loop(before, 1, tail, size_, backwards);
    loop(before, unit_, builder_.getInt64(0), units, backwards);
    if (hasTail && !backwards) loop(before, 1, tail, size_, backwards);
  }

  void loop(llvm::Instruction& before, std::uint64_t unit, llvm::Value* begin, llvm::Value* end, bool backwards) {
    llvm::BasicBlock* entry = before.getParent();
    llvm::BasicBlock* head = llvm::SplitBlock(entry, &before);
    llvm::BasicBlock* done = llvm::SplitBlock(head, &before);
    llvm::BasicBlock* body = llvm::BasicBlock::Create(before.getContext(), "move", entry->getParent(), done);
    head->getTerminator()->eraseFromParent();

    llvm::PHINode* position = llvm::PHINode::Create(builder_.getInt64Ty(), 2, "k", head);
    llvm::Value* goesOn = new llvm::ICmpInst(head, llvm::ICmpInst::ICMP_NE, position, backwards ? begin : end);
    llvm::BranchInst::Create(body, done, goesOn, head);
    moveBefore(*llvm::BranchInst::Create(head, body));
    llvm::Value* next =
        llvm::BinaryOperator::CreateAdd(position, builder_.getInt64(backwards ? -1 : 1), "", builder_.GetInsertPoint());
    position->addIncoming(backwards ? end : begin, entry);
    position->addIncoming(next, body);
    llvm::Value* index = backwards ? next : position;
    write(read(unit, index), index);
  }

  void moveBefore(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    builder_.SetCurrentDebugLocation(call_.getDebugLoc());
  }

  llvm::MemIntrinsic& call_;
  llvm::MemTransferInst* transfer_;  ///< Null for a memset.
  SimplifyingBuilder builder_;
  llvm::Value* size_;
  std::uint64_t unit_;
};

}  // namespace

void expandMemoryIntrinsics(llvm::Function& function) {
  for (llvm::MemIntrinsic* call : instructionsIn<llvm::MemIntrinsic>(function)) MemoryExpander(*call).expand();
}

}  // namespace rhizome::translator
