// Packs the saved values into words. The call's number starts the newest, where it can be read before their count is
// known. Every word has its place on the stack, which grows down from its limit; the registers are a write-back cache.
#include "translator/transforms/memory/saved_values.hpp"

namespace rhizome::translator {
namespace {

constexpr unsigned savedWordBits = 8 * stackWordBytes;
constexpr unsigned numberBits = 32;
/// More would cost more in moves between registers than they save in accesses.
constexpr unsigned cachedCalls = 2;
constexpr unsigned mostCachedWords = 4;

using SavedWords = llvm::SmallVector<llvm::Value*>;

/// One scalar of a variable.
struct SavedScalar {
  llvm::AllocaInst* variable;
  llvm::SmallVector<unsigned, 2> path;
  llvm::Type* type;
  unsigned firstBit = 0;

  unsigned bits() const { return variable->getDataLayout().getTypeSizeInBits(type); }
  llvm::Type* integerType() const { return llvm::Type::getIntNTy(type->getContext(), bits()); }
};

void listScalars(const SavedScalar& part, std::vector<SavedScalar>& scalars) {
  if (!part.type->isAggregateType()) return scalars.push_back(part);
  const unsigned count = part.type->isStructTy() ? part.type->getStructNumElements() : part.type->getArrayNumElements();
  for (unsigned index = 0; index < count; ++index) {
    SavedScalar member = part;
    member.path.push_back(index);
    member.type = llvm::ExtractValueInst::getIndexedType(part.type, index);
    listScalars(member, scalars);
  }
}

llvm::Value* readVariable(llvm::IRBuilderBase& builder, llvm::AllocaInst* variable) {
  return builder.CreateLoad(variable->getAllocatedType(), variable);
}

class SavedRecord {
 public:
  SavedRecord(llvm::ArrayRef<llvm::AllocaInst*> variables, std::optional<unsigned> number)
      : variables_(variables), number_(number.value_or(0)) {
    for (llvm::AllocaInst* variable : variables) listScalars({variable, {}, variable->getAllocatedType()}, scalars_);
    llvm::stable_sort(scalars_,
                      [](const SavedScalar& left, const SavedScalar& right) { return left.bits() < right.bits(); });
    unsigned end = number ? numberBits : 0;
    for (SavedScalar& scalar : scalars_) {
      scalar.firstBit = llvm::alignTo(end, scalar.bits());
      end = scalar.firstBit + scalar.bits();
    }
    // Even an empty record takes room, so that endless recursion fills the stack.
    wordCount_ = std::max(llvm::divideCeil(end, savedWordBits), 1U);
  }

  unsigned wordCount() const { return wordCount_; }

  SavedWords pack(llvm::IRBuilderBase& builder) const {
    SavedWords words(wordCount_, builder.getInt64(0));
    words.front() = builder.getInt64(number_);
    for (const SavedScalar& scalar : scalars_) {
      llvm::Value* value = readVariable(builder, scalar.variable);
      if (!scalar.path.empty()) value = builder.CreateExtractValue(value, scalar.path);
      // Poison in one value must not spoil the others in its word.
      value = builder.CreateBitOrPointerCast(builder.CreateFreeze(value), scalar.integerType());
      value = builder.CreateShl(builder.CreateZExt(value, builder.getInt64Ty()), scalar.firstBit % savedWordBits);
      llvm::Value*& word = words[scalar.firstBit / savedWordBits];
      word = builder.CreateOr(value, word);
    }
    return words;
  }

  void unpack(llvm::IRBuilderBase& builder, const SavedWords& words) const {
    for (llvm::AllocaInst* variable : variables_)
      builder.CreateStore(llvm::PoisonValue::get(variable->getAllocatedType()), variable);
    for (const SavedScalar& scalar : scalars_) {
      llvm::Value* value = builder.CreateLShr(words[scalar.firstBit / savedWordBits], scalar.firstBit % savedWordBits);
      value = builder.CreateBitOrPointerCast(builder.CreateTrunc(value, scalar.integerType()), scalar.type);
      if (!scalar.path.empty())
        value = builder.CreateInsertValue(readVariable(builder, scalar.variable), value, scalar.path);
      builder.CreateStore(value, scalar.variable);
    }
  }

 private:
  llvm::ArrayRef<llvm::AllocaInst*> variables_;
  unsigned number_;
  std::vector<SavedScalar> scalars_;
  unsigned wordCount_;
};

/// Words are counted from the newest. Each method writes its code before `next`.
class CachedStack {
 public:
  CachedStack(llvm::Function& function, unsigned cachedWords, StackOrder order)
      : builder_(&function.getEntryBlock().front()), order_(order), end_(stackLimit(*function.getParent())) {
    while (cache_.size() < cachedWords)
      cache_.push_back(builder_.CreateAlloca(builder_.getInt64Ty(), nullptr, "saved"));
    held_ = builder_.CreateAlloca(builder_.getInt32Ty(), nullptr, "savedCount");
    builder_.SetInsertPoint(function.getEntryBlock().getTerminator());
    builder_.CreateStore(builder_.getInt32(0), held_);
    emptyEnd_ = builder_.CreateLoad(builder_.getPtrTy(), end_, "outermost");
  }

  llvm::Value* isEmpty(llvm::Instruction& next) {
    builder_.SetInsertPoint(&next);
    return builder_.CreateICmpEQ(addressOf(0), emptyEnd_);
  }

  void push(SavedWords words, llvm::Instruction& next, FaultSites& faults) {
    const unsigned count = words.size();
    builder_.SetInsertPoint(&next);
    requireRoom(next, span(count), faults);
    builder_.SetInsertPoint(&next);
    builder_.CreateStore(builder_.CreatePtrAdd(addressOf(0), builder_.CreateNeg(span(count))), end_);
    for (llvm::AllocaInst* cached : cache_) words.push_back(readVariable(builder_, cached));
    for (const auto& [index, word] : llvm::enumerate(words)) {
      if (index >= std::max<std::size_t>(count, cache_.size())) startIf(isHeld(index - count), next);
      builder_.CreateStore(word, index < cache_.size() ? cache_[index] : addressOf(index));
      builder_.SetInsertPoint(&next);
    }
    llvm::Value* held = builder_.CreateAdd(readVariable(builder_, held_), builder_.getInt32(count));
    llvm::Value* most = builder_.getInt32(cache_.size());
    builder_.CreateStore(builder_.CreateSelect(builder_.CreateICmpULT(held, most), held, most), held_);
  }

  /// The newest word, which stays in its register.
  llvm::Value* peek(llvm::Instruction& next) {
    builder_.SetInsertPoint(&next);
    startIf(builder_.CreateNot(isHeld(0)), next);
    builder_.CreateStore(load(0), cache_.front());
    builder_.CreateStore(builder_.getInt32(1), held_);
    builder_.SetInsertPoint(&next);
    return readVariable(builder_, cache_.front());
  }

  /// Expects that the newest word has been peeked at.
  SavedWords pop(unsigned count, llvm::Instruction& next) {
    builder_.SetInsertPoint(&next);
    SavedWords words;
    for (unsigned index = 0; index < count; ++index) {
      if (index > 0 && index < cache_.size()) {
        startIf(builder_.CreateNot(isHeld(index)), next);
        builder_.CreateStore(load(index), cache_[index]);
        builder_.SetInsertPoint(&next);
      }
      words.push_back(index < cache_.size() ? readVariable(builder_, cache_[index]) : load(index));
    }
    for (unsigned index = count; index < cache_.size(); ++index)
      builder_.CreateStore(readVariable(builder_, cache_[index]), cache_[index - count]);
    llvm::Value* left = builder_.CreateSub(readVariable(builder_, held_), builder_.getInt32(count));
    builder_.CreateStore(builder_.CreateSelect(isHeld(count), left, builder_.getInt32(0)), held_);
    builder_.CreateStore(addressOf(count), end_);
    return words;
  }

 private:
  llvm::Value* span(std::uint64_t words) {
    llvm::Value* bytes = builder_.getInt64(words * stackWordBytes);
    return order_ == StackOrder::Interleaved ? builder_.CreateMul(readStackLanes(builder_), bytes) : bytes;
  }

  llvm::Value* addressOf(std::uint64_t index) {
    llvm::Value* newest = builder_.CreateLoad(builder_.getPtrTy(), end_);
    return index == 0 ? newest : builder_.CreatePtrAdd(newest, span(index));
  }

  llvm::Value* load(unsigned index) { return builder_.CreateLoad(builder_.getInt64Ty(), addressOf(index)); }

  llvm::Value* isHeld(unsigned index) {
    return builder_.CreateICmpUGT(readVariable(builder_, held_), builder_.getInt32(index));
  }

  void startIf(llvm::Value* condition, llvm::Instruction& next) {
    builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, &next, false));
  }

  llvm::IRBuilder<> builder_;
  StackOrder order_;
  llvm::GlobalVariable* end_;
  llvm::Value* emptyEnd_;
  llvm::SmallVector<llvm::AllocaInst*> cache_;
  llvm::AllocaInst* held_;  ///< How many words of the cache are in use.
};

}  // namespace

void saveAndResume(llvm::ArrayRef<RecursiveCall> calls, llvm::BasicBlock& returned, llvm::BasicBlock& finished,
                   StackOrder order, FaultSites& faults) {
  std::vector<SavedRecord> records;
  unsigned mostWords = 0;
  for (const auto& [number, call] : llvm::enumerate(calls)) {
    records.emplace_back(call.saved, calls.size() > 1 ? std::optional<unsigned>(number) : std::nullopt);
    mostWords = std::max(mostWords, records.back().wordCount());
  }
  llvm::Function& function = *returned.getParent();
  CachedStack stack(function, std::min(cachedCalls * mostWords, mostCachedWords), order);

  auto* unfinished = llvm::BasicBlock::Create(function.getContext(), "", &function);
  llvm::IRBuilder<> builder(&returned);
  llvm::BranchInst* exit = builder.CreateCondBr(builder.getFalse(), &finished, unfinished);
  exit->setCondition(stack.isEmpty(*exit));
  builder.SetInsertPoint(unfinished);
  llvm::SwitchInst* choice = builder.CreateSwitch(builder.getInt32(0), calls.front().resumption);
  llvm::Value* newest = stack.peek(*choice);
  builder.SetInsertPoint(choice);
  choice->setCondition(builder.CreateTrunc(newest, builder.getIntNTy(numberBits), "call"));

  for (const auto& [number, call, record] : llvm::enumerate(calls, records)) {
    if (number > 0) choice->addCase(builder.getInt32(number), call.resumption);
    llvm::Instruction& next = call.resumption->front();
    const SavedWords words = stack.pop(record.wordCount(), next);
    builder.SetInsertPoint(&next);
    record.unpack(builder, words);
    builder.SetInsertPoint(call.start);
    stack.push(record.pack(builder), *call.start, faults);
  }
}

}  // namespace rhizome::translator
