// Builds compare-and-exchange loops on whole words.
#include "translator/legalize/atomic_operations.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {
namespace {

constexpr unsigned atomicWordBits = 32;

bool isSubWord(const llvm::Type* type) { return type->isIntegerTy() && type->getIntegerBitWidth() < atomicWordBits; }

bool hasBuiltin(const llvm::AtomicRMWInst& update) {
  using Update = llvm::AtomicRMWInst;
  const Update::BinOp operation = update.getOperation();
  if (operation == Update::FAdd) return update.getType()->isFloatTy() || update.getType()->isDoubleTy();
  return !isSubWord(update.getType()) && operation <= Update::UMin && operation != Update::Nand;
}

/// The word that holds the value on which one atomic instruction works.
class AtomicWord {
 public:
  AtomicWord(llvm::Instruction& instruction, llvm::Value* pointer, llvm::Type* type)
      : builder_(&instruction), type_(type), address_(pointer) {
    word_ = builder_.getIntNTy(std::max<unsigned>(instruction.getDataLayout().getTypeSizeInBits(type), atomicWordBits));
    if (!isSubWord(type)) return;
    llvm::Value* byte = builder_.CreateAnd(builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()), 3);
    address_ = builder_.CreatePtrAdd(pointer, builder_.CreateNeg(byte), "word");
    shift_ = builder_.CreateShl(builder_.CreateTrunc(byte, word_), 3, "shift");
  }

  llvm::Value* read(llvm::AtomicOrdering ordering) { return valueIn(readWord(ordering)); }

  /// Stores what `change` makes of the value, trying again until no other item has come between. Returns the old value.
  llvm::Value* update(llvm::AtomicOrdering ordering,
                      llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, llvm::Value*)> change) {
    llvm::Value* first = readWord(llvm::AtomicOrdering::Monotonic);
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* after = before->splitBasicBlock(builder_.GetInsertPoint());
    auto* attempt = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, attempt);

    builder_.SetInsertPoint(attempt);
    llvm::PHINode* seen = builder_.CreatePHI(word_, 2, "seen");
    llvm::Value* old = valueIn(seen);
    llvm::Value* outcome = builder_.CreateAtomicCmpXchg(address_, seen, withValue(seen, change(builder_, old)), {},
                                                        std::max(ordering, llvm::AtomicOrdering::Monotonic, weaker),
                                                        llvm::AtomicOrdering::Monotonic);
    seen->addIncoming(first, before);
    seen->addIncoming(builder_.CreateExtractValue(outcome, 0), attempt);
    builder_.CreateCondBr(builder_.CreateExtractValue(outcome, 1), after, attempt);
    return old;
  }

 private:
  static bool weaker(llvm::AtomicOrdering left, llvm::AtomicOrdering right) {
    return llvm::isStrongerThan(right, left);
  }

  llvm::Value* readWord(llvm::AtomicOrdering ordering) {
    llvm::LoadInst* word = builder_.CreateLoad(word_, address_);
    word->setAtomic(ordering);
    return word;
  }

  llvm::Value* valueIn(llvm::Value* word) {
    return shift_ ? builder_.CreateTrunc(builder_.CreateLShr(word, shift_), type_)
                  : builder_.CreateBitCast(word, type_);
  }

  llvm::Value* withValue(llvm::Value* word, llvm::Value* value) {
    if (!shift_) return builder_.CreateBitCast(value, word_);
    llvm::Value* changedBits = builder_.CreateZExt(builder_.CreateXor(value, valueIn(word)), word_);
    return builder_.CreateXor(word, builder_.CreateShl(changedBits, shift_));
  }

  llvm::IRBuilder<> builder_;
  llvm::Type* type_;
  llvm::Type* word_ = nullptr;
  llvm::Value* address_;
  llvm::Value* shift_ = nullptr;  ///< Null if the value fills its word.
};

llvm::Value* expandExchange(llvm::AtomicCmpXchgInst& exchange) {
  llvm::Value* expected = exchange.getCompareOperand();
  llvm::Value* matches = nullptr;
  llvm::Value* old = AtomicWord(exchange, exchange.getPointerOperand(), expected->getType())
                         .update(exchange.getMergedOrdering(), [&](llvm::IRBuilderBase& builder, llvm::Value* value) {
                           matches = builder.CreateICmpEQ(value, expected);
                           return builder.CreateSelect(matches, exchange.getNewValOperand(), value);
                         });
  llvm::IRBuilder<> builder(&exchange);
  return builder.CreateInsertValue(builder.CreateInsertValue(llvm::PoisonValue::get(exchange.getType()), old, 0),
                                   matches, 1);
}

/// The value of what takes the place of `atomic`; null if OpenCL has the operation as it is.
llvm::Value* expandAtomic(llvm::Instruction& atomic) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic); load && isSubWord(load->getType()))
    return AtomicWord(atomic, load->getPointerOperand(), load->getType()).read(load->getOrdering());
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic); store && isSubWord(llvm::getLoadStoreType(store)))
    return AtomicWord(atomic, store->getPointerOperand(), llvm::getLoadStoreType(store))
        .update(store->getOrdering(), [&](llvm::IRBuilderBase&, llvm::Value*) { return store->getValueOperand(); });
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic); update && !hasBuiltin(*update))
    return AtomicWord(atomic, update->getPointerOperand(), update->getType())
        .update(update->getOrdering(), [&](llvm::IRBuilderBase& builder, llvm::Value* value) {
          return llvm::buildAtomicRMWValue(update->getOperation(), builder, value, update->getValOperand());
        });
  auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&atomic);
  return exchange && isSubWord(exchange->getCompareOperand()->getType()) ? expandExchange(*exchange) : nullptr;
}

}  // namespace

void expandAtomics(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function)) {
    llvm::Value* result = instruction->isAtomic() ? expandAtomic(*instruction) : nullptr;
    if (!result) continue;
    if (!instruction->use_empty()) instruction->replaceAllUsesWith(result);
    instruction->eraseFromParent();
  }
}

}  // namespace rhizome::translator
