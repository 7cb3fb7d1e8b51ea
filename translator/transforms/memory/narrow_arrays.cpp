// The proof is by induction: if all that has been loaded from the array fits, so does all that is stored. Every offset
// into the array is then divided by the same number as the size of its elements.
#include "translator/transforms/memory/narrow_arrays.hpp"

#include <llvm/Analysis/LazyValueInfo.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

/// In bytes. A smaller array may well end up in registers.
constexpr std::uint64_t smallestArray = 256;

/// Locals that share pointers, with all that uses them.
class ArrayUses {
 public:
  /// False unless the pointers lead nowhere else, and are only used to step over and access integers of one type.
  bool find(llvm::AllocaInst& start) {
    pointers.insert(&start);
    for (std::size_t next = 0; next < pointers.size();) {
      llvm::Value& pointer = *pointers[next++];
      if (!addSources(pointer) || !llvm::all_of(pointer.uses(), [&](llvm::Use& use) { return addUse(use); }))
        return false;
    }
    return element && llvm::all_of(pointers, [&](llvm::Value* pointer) { return keepsToElements(*pointer); }) &&
           llvm::all_of(blocks, [&](llvm::MemIntrinsic* block) { return isWholeElements(*block->getLength()); });
  }

  llvm::SetVector<llvm::Value*> pointers;
  llvm::SetVector<llvm::LoadInst*> loads;
  llvm::SetVector<llvm::StoreInst*> stores;
  llvm::SetVector<llvm::MemIntrinsic*> blocks;
  llvm::SetVector<llvm::IntrinsicInst*> lifetimes;
  llvm::IntegerType* element = nullptr;

 private:
  bool add(llvm::Value* pointer) {
    if (!llvm::isa<llvm::UndefValue>(pointer)) pointers.insert(pointer);
    return true;
  }

  bool addOperands(llvm::User& user) {
    for (llvm::Value* operand : user.operand_values())
      if (operand->getType()->isPointerTy()) add(operand);
    return true;
  }

  bool addSources(llvm::Value& pointer) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&pointer)) return local->isStaticAlloca();
    if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(pointer))
      return addOperands(llvm::cast<llvm::User>(pointer));
    auto* parameter = llvm::dyn_cast<llvm::Argument>(&pointer);
    if (!parameter || parameter->hasPointeeInMemoryValueAttr()) return false;
    llvm::Function* function = parameter->getParent();
    return function->hasLocalLinkage() && !function->hasAddressTaken() &&
           llvm::all_of(callsOf(function),
                        [&](llvm::CallBase* call) { return add(call->getArgOperand(parameter->getArgNo())); });
  }

  bool isElement(llvm::Type* type) {
    if (!element && type->isIntegerTy() && llvm::is_contained({16U, 32U, 64U}, type->getIntegerBitWidth()))
      element = llvm::cast<llvm::IntegerType>(type);
    return type == element;
  }

  bool addUse(llvm::Use& use) {
    llvm::User* user = use.getUser();
    if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) return add(user);
    if (llvm::isa<llvm::ICmpInst>(user)) return addOperands(*user);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) {
      loads.insert(load);
      return load->isSimple() && isElement(load->getType());
    }
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      stores.insert(store);
      return store->isSimple() && isElement(store->getValueOperand()->getType());
    }
    if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(user)) {
      blocks.insert(block);
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
        return add(copy->getRawDest()) && add(copy->getRawSource());
      return llvm::PatternMatch::match(llvm::cast<llvm::MemSetInst>(block)->getValue(), llvm::PatternMatch::m_Zero());
    }
    auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call && call->isLifetimeStartOrEnd()) {
      lifetimes.insert(llvm::cast<llvm::IntrinsicInst>(call));
      return true;
    }
    return call && !call->getCalledFunction()->isDeclaration() &&
           add(call->getCalledFunction()->getArg(use.getOperandNo()));
  }

  std::uint64_t elementBytes() const { return element->getBitWidth() / 8; }

  bool isWholeElements(const llvm::Value& bytes) const {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(&bytes);
    return known && known->getZExtValue() % elementBytes() == 0;
  }

  bool keepsToElements(llvm::Value& pointer) const {
    const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer);
    if (!step) return true;
    llvm::MapVector<llvm::Value*, llvm::APInt> terms;
    llvm::APInt constant(64, 0);
    const auto isWhole = [&](const llvm::APInt& bytes) { return bytes.urem(elementBytes()) == 0; };
    // Without `inbounds` the offset may wrap round, which its half would not.
    return step->isInBounds() && step->collectOffset(step->getDataLayout(), 64, terms, constant) && isWhole(constant) &&
           llvm::all_of(llvm::make_second_range(terms), isWhole);
  }
};

/// The bits that `value` needs, as far as its own operation and the branches before it show.
unsigned knownBits(llvm::Value& value, llvm::FunctionAnalysisManager& analyses) {
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value)) return constant->getValue().getActiveBits();
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (!instruction) return llvm::isa<llvm::UndefValue>(value) ? 0 : value.getType()->getIntegerBitWidth();
  llvm::LazyValueInfo& ranges = analyses.getResult<llvm::LazyValueAnalysis>(*instruction->getFunction());
  return std::min(llvm::computeKnownBits(&value, instruction->getDataLayout()).countMaxActiveBits(),
                  ranges.getConstantRange(&value, instruction, false).getActiveBits());
}

/// The least number of bits that holds every stored value, found by raising each value's from zero.
unsigned bitsNeeded(const ArrayUses& uses, llvm::FunctionAnalysisManager& analyses) {
  struct Width {
    unsigned most;
    unsigned found = 0;
  };
  llvm::MapVector<llvm::Value*, Width> widths;
  unsigned stored = 0;
  bool hasGrown = true;
  const auto bitsOf = [&](llvm::Value* value) {
    if (!widths.contains(value)) hasGrown = widths.insert({value, {knownBits(*value, analyses)}}).second;
    return widths[value].found;
  };
  const auto fromOperands = [&](llvm::Instruction& value) -> unsigned {
    const auto widest = [&](auto operands) {
      unsigned bits = 0;
      for (llvm::Value* operand : operands) bits = std::max(bits, bitsOf(operand));
      return bits;
    };
    switch (value.getOpcode()) {
      case llvm::Instruction::And: return std::min(bitsOf(value.getOperand(0)), bitsOf(value.getOperand(1)));
      case llvm::Instruction::Or:
      case llvm::Instruction::Xor:
      case llvm::Instruction::PHI: return widest(value.operand_values());
      case llvm::Instruction::Select: return widest(llvm::drop_begin(value.operand_values()));
      case llvm::Instruction::LShr:
      case llvm::Instruction::UDiv:
      case llvm::Instruction::URem: return bitsOf(value.getOperand(0));
      default: return uses.loads.contains(llvm::dyn_cast<llvm::LoadInst>(&value)) ? stored : UINT_MAX;
    }
  };
  while (std::exchange(hasGrown, false)) {
    for (llvm::StoreInst* store : uses.stores) stored = std::max(stored, bitsOf(store->getValueOperand()));
    for (std::size_t next = 0; next < widths.size(); ++next) {
      llvm::Value* value = widths.begin()[next].first;
      auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
      const unsigned derived = instruction ? fromOperands(*instruction) : UINT_MAX;
      Width& width = widths[value];
      const unsigned bits = std::min(derived, width.most);
      hasGrown |= std::exchange(width.found, bits) != bits;
    }
  }
  return stored;
}

void narrowStep(llvm::GetElementPtrInst& step, llvm::Type* narrow, std::int64_t elementBytes) {
  llvm::MapVector<llvm::Value*, llvm::APInt> terms;
  llvm::APInt constant(64, 0);
  step.collectOffset(step.getDataLayout(), 64, terms, constant);
  llvm::IRBuilder<> builder(&step);
  llvm::Value* address = step.getPointerOperand();
  for (const auto& [index, factor] : terms)
    address = builder.CreateGEP(narrow, address,
                                builder.CreateMul(builder.CreateSExtOrTrunc(index, builder.getInt64Ty()),
                                                  builder.getInt(factor.sdiv(elementBytes))));
  address = builder.CreateGEP(narrow, address, builder.getInt(constant.sdiv(elementBytes)));
  address->takeName(&step);
  step.replaceAllUsesWith(address);
  step.eraseFromParent();
}

/// Forgets the size and alignment of what `parameter` points to.
void dropExtent(llvm::Argument& parameter) {
  for (const auto kind :
       {llvm::Attribute::Alignment, llvm::Attribute::Dereferenceable, llvm::Attribute::DereferenceableOrNull}) {
    parameter.removeAttr(kind);
    for (llvm::CallBase* call : callsOf(parameter.getParent())) call->removeParamAttr(parameter.getArgNo(), kind);
  }
}

void narrow(const ArrayUses& uses, llvm::IntegerType* type) {
  const unsigned elementBytes = uses.element->getBitWidth() / 8;
  const llvm::Align alignment(type->getBitWidth() / 8);
  for (llvm::IntrinsicInst* lifetime : uses.lifetimes) lifetime->eraseFromParent();
  for (llvm::LoadInst* load : uses.loads) {
    llvm::IRBuilder<> builder(load);
    llvm::Value* value = builder.CreateAlignedLoad(type, load->getPointerOperand(), alignment);
    load->replaceAllUsesWith(builder.CreateZExt(value, uses.element));
    load->eraseFromParent();
  }
  for (llvm::StoreInst* store : uses.stores) {
    llvm::IRBuilder<> builder(store);
    builder.CreateAlignedStore(builder.CreateTrunc(store->getValueOperand(), type), store->getPointerOperand(),
                               alignment);
    store->eraseFromParent();
  }
  for (llvm::MemIntrinsic* block : uses.blocks) {
    llvm::IRBuilder<> builder(block);
    const std::uint64_t bytes =
        llvm::cast<llvm::ConstantInt>(block->getLength())->getZExtValue() / elementBytes * alignment.value();
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
      builder.CreateMemMove(copy->getRawDest(), alignment, copy->getRawSource(), alignment, bytes);
    else
      builder.CreateMemSet(block->getRawDest(), builder.getInt8(0), bytes, alignment);
    block->eraseFromParent();
  }
  for (llvm::Value* pointer : uses.pointers) {
    if (auto* parameter = llvm::dyn_cast<llvm::Argument>(pointer)) {
      dropExtent(*parameter);
    } else if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
      narrowStep(*step, type, elementBytes);
    } else if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(pointer)) {
      const std::uint64_t bytes = *local->getAllocationSize(local->getDataLayout());
      local->setAllocatedType(llvm::ArrayType::get(type, llvm::divideCeil(bytes, elementBytes)));
      local->setOperand(0, llvm::ConstantInt::get(local->getArraySize()->getType(), 1));
    }
  }
}

}  // namespace

void narrowLocalArrays(llvm::Module& module) {
  llvm::SmallVector<llvm::AllocaInst*> locals;
  for (llvm::Function& function : module) locals.append(instructionsIn<llvm::AllocaInst>(function));
  FunctionSet changed;
  for (llvm::AllocaInst* local : locals) {
    ArrayUses uses;
    if (!local->isStaticAlloca() || *local->getAllocationSize(module.getDataLayout()) < smallestArray ||
        !uses.find(*local))
      continue;
    unsigned bits = 0;
    withAnalyses([&](llvm::FunctionAnalysisManager& analyses) { bits = bitsNeeded(uses, analyses); });
    bits = std::max(8U, std::bit_ceil(bits));
    if (bits >= uses.element->getBitWidth()) continue;
    for (llvm::LoadInst* load : uses.loads) changed.insert(load->getFunction());
    for (llvm::StoreInst* store : uses.stores) changed.insert(store->getFunction());
    narrow(uses, llvm::IntegerType::get(module.getContext(), bits));
  }
  // These narrow the arithmetic too.
  for (llvm::Function* function : changed)
    runLlvmPasses(*function, "aggressive-instcombine,instcombine<no-verify-fixpoint>");
}

}  // namespace rhizome::translator
