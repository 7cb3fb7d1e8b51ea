// Traces each address back to the pointer that it was computed from, adding phis and selects for the bases as needed.
#include "translator/transforms/specialize/pointer_guards.hpp"

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/points_to.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

namespace pattern = llvm::PatternMatch;

/// Whether an integer is a pointer's value, perhaps with an offset added or with low bits masked off.
bool isAddress(llvm::Value* value) {
  if (!value->getType()->isIntegerTy(64)) return false;
  auto* operation = llvm::dyn_cast<llvm::Instruction>(value);
  switch (operation ? operation->getOpcode() : 0) {
    case llvm::Instruction::PtrToInt: return true;
    case llvm::Instruction::Add: return isAddress(operation->getOperand(0)) != isAddress(operation->getOperand(1));
    case llvm::Instruction::Sub: return isAddress(operation->getOperand(0)) && !isAddress(operation->getOperand(1));
    case llvm::Instruction::And: {
      const llvm::APInt* mask = nullptr;  // A mask that keeps the high bits aligns an address.
      return pattern::match(operation->getOperand(1), pattern::m_APInt(mask)) && mask->isNegative() &&
             isAddress(operation->getOperand(0));
    }
    default: return false;
  }
}

/// Whether the result of an atomic sum is used as a pointer.
bool isPointerStep(const llvm::AtomicRMWInst& update) {
  const bool isSum =
      update.getOperation() == llvm::AtomicRMWInst::Add || update.getOperation() == llvm::AtomicRMWInst::Sub;
  const auto isToPointer = [](const llvm::User* user) {
    return llvm::isa<llvm::IntToPtrInst>(user) || llvm::any_of(user->users(), llvm::IsaPred<llvm::IntToPtrInst>);
  };
  return isSum && update.getType()->isIntegerTy(64) && llvm::any_of(update.users(), isToPointer);
}

class PointerGuards {
 public:
  PointerGuards(llvm::Function& function, FaultSites& faults)
      : function_(function),
        faults_(faults),
        leavesRange_(supportFunction(*function.getParent(), "support.leavesRange.early")) {}

  void run() {
    for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function_)) visit(*instruction);
    // Splitting blocks comes last, since it would upset the phis that are being built.
    for (const auto& [at, base, address, size] : checks_) {
      llvm::IRBuilder<> builder(at);
      const auto number = [&](llvm::Value* value) {
        return builder.CreateBitOrPointerCast(value, builder.getInt64Ty());
      };
      llvm::CallInst* leaves = builder.CreateCall(
          &leavesRange_, {number(base), number(address), builder.CreateZExtOrTrunc(size, builder.getInt64Ty())});
      leaves->setDoesNotAccessMemory();  // The ranges do not change during a launch.
      leaves->setIsNoInline();
      faults_.guard(*at, leaves, {format::Reason::Kind::OutOfRange, "", ""}, {base});
    }
  }

 private:
  struct Check {
    llvm::Instruction* at;
    llvm::Value* base;
    llvm::Value* address;
    llvm::Value* size;
  };

  void visit(llvm::Instruction& instruction) {
    if (auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      for (const MemoryAccess& access : memoryAccessesOf(*bulk)) check(*bulk, access.pointer, bulk->getLength());
      return;
    }
    if (llvm::isAssumeLikeIntrinsic(&instruction)) return;
    for (const MemoryAccess& access : memoryAccessesOf(instruction))
      check(instruction, access.pointer, sizeOf(access.size));
    if (llvm::isa<llvm::StoreInst, llvm::CallBase, llvm::ReturnInst, llvm::InsertValueInst, llvm::AtomicRMWInst,
                  llvm::AtomicCmpXchgInst>(instruction))
      checkEscapes(instruction);
    checkDistance(instruction);
    checkAtomicStep(instruction);
  }

  void checkEscapes(llvm::Instruction& instruction) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && calleeName(*call) == faultName) return;
    for (llvm::Value* value : instruction.operand_values()) {
      const bool isAccessed = value == llvm::getLoadStorePointerOperand(&instruction);
      if (!isAccessed && (value->getType()->isPointerTy() || isAddress(value)) && baseOf(value) != value)
        check(instruction, value, sizeOf(0));
    }
  }

  /// Checks that both pointers of a subtraction lie in one range. Two ranges of one host array are placed separately on
  /// the device, so their distance there would be wrong.
  void checkDistance(llvm::Instruction& instruction) {
    // The device library has no line tables. It subtracts unrelated pointers to choose the direction of a copy.
    if (!instruction.getDebugLoc()) return;
    llvm::Value* first = nullptr;
    llvm::Value* second = nullptr;
    if (!pattern::match(&instruction, pattern::m_Sub(pattern::m_PtrToInt(pattern::m_Value(first)),
                                                     pattern::m_PtrToInt(pattern::m_Value(second)))))
      return;
    addCheck(instruction, baseOf(second), first, sizeOf(0));
    addCheck(instruction, baseOf(first), second, sizeOf(0));
  }

  /// `std::atomic<T*>::fetch_add` works on integers.
  void checkAtomicStep(llvm::Instruction& instruction) {
    auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
    if (!update || !isPointerStep(*update)) return;
    llvm::IRBuilder<> builder(update->getNextNode());
    llvm::Value* step = update->getValOperand();
    llvm::Value* moved = update->getOperation() == llvm::AtomicRMWInst::Add ? builder.CreateAdd(update, step)
                                                                            : builder.CreateSub(update, step);
    addCheck(*builder.GetInsertPoint(), update, moved, sizeOf(0));
  }

  llvm::Value* sizeOf(std::uint64_t bytes) const { return llvm::IRBuilder<>(function_.getContext()).getInt64(bytes); }

  void check(llvm::Instruction& at, llvm::Value* address, llvm::Value* size) {
    addCheck(at, baseOf(address), address, size);
  }

  void addCheck(llvm::Instruction& at, llvm::Value* base, llvm::Value* address, llvm::Value* size) {
    // A local or a variable is never sent in part, so it needs no check.
    if (!llvm::isa<llvm::AllocaInst, llvm::Constant>(base)) checks_.push_back({&at, base, address, size});
  }

  /// The pointer, or integer, from which `value` was computed.
  llvm::Value* baseOf(llvm::Value* value) {
    if (llvm::Value* known = bases_.lookup(value)) return known;
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (!instruction) return value;
    if (llvm::isa<llvm::GetElementPtrInst, llvm::PtrToIntInst, llvm::FreezeInst>(value))
      return baseOf(instruction->getOperand(0));
    if (llvm::isa<llvm::IntToPtrInst>(value)) return baseOfInteger(instruction->getOperand(0));
    if (isAddress(value)) return baseOf(instruction->getOperand(isAddress(instruction->getOperand(0)) ? 0 : 1));
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) return baseOfPhi(*phi);
    auto* choice = llvm::dyn_cast<llvm::SelectInst>(value);
    if (!choice) return value;
    llvm::Value* first = asTypeOf(*choice, baseOf(choice->getTrueValue()), *choice);
    llvm::Value* second = asTypeOf(*choice, baseOf(choice->getFalseValue()), *choice);
    return bases_[value] = llvm::IRBuilder<>(choice).CreateSelect(choice->getCondition(), first, second, "base");
  }

  /// For an integer that is not known to be an address, assumes that the first operand of a sum is the base.
  llvm::Value* baseOfInteger(llvm::Value* value) {
    auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
    const bool isSum =
        sum && (sum->getOpcode() == llvm::Instruction::Add || sum->getOpcode() == llvm::Instruction::Sub);
    return isSum && !isAddress(value) ? baseOfInteger(sum->getOperand(0)) : baseOf(value);
  }

  llvm::Value* baseOfPhi(llvm::PHINode& phi) {
    llvm::PHINode* base = llvm::IRBuilder<>(&phi).CreatePHI(phi.getType(), phi.getNumIncomingValues(), "base");
    bases_[&phi] = base;
    for (const auto& [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
      const int earlier = base->getBasicBlockIndex(block);
      llvm::Value* incoming = earlier >= 0                   ? base->getIncomingValue(earlier)
                              : phi.getType()->isPointerTy() ? baseOf(value)
                                                             : baseOfInteger(value);
      base->addIncoming(asTypeOf(phi, incoming, *block->getTerminator()), block);
    }
    return base;
  }

  static llvm::Value* asTypeOf(const llvm::Value& model, llvm::Value* value, llvm::Instruction& before) {
    return llvm::IRBuilder<>(&before).CreateBitOrPointerCast(value, model.getType());
  }

  llvm::Function& function_;
  FaultSites& faults_;
  llvm::Function& leavesRange_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> bases_;
  std::vector<Check> checks_;
};

}  // namespace

void guardPointers(llvm::Function& kernel, FaultSites& faults) {
  for (llvm::Function* function : functionsCalledFrom(kernel)) PointerGuards(*function, faults).run();
}

}  // namespace rhizome::translator
