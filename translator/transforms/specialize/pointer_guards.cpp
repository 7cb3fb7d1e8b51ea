// Collects the checks first, with the base of each address, and then adds them.
#include "translator/transforms/specialize/pointer_guards.hpp"

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/points_to.hpp"
#include "translator/support/base_pointers.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

namespace pattern = llvm::PatternMatch;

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
      if (!isAccessed && (value->getType()->isPointerTy() || isAddress(value)) && bases_.of(value) != value)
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
    addCheck(instruction, bases_.of(second), first, sizeOf(0));
    addCheck(instruction, bases_.of(first), second, sizeOf(0));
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
    addCheck(at, bases_.of(address), address, size);
  }

  void addCheck(llvm::Instruction& at, llvm::Value* base, llvm::Value* address, llvm::Value* size) {
    // A local or a variable is never sent in part, so it needs no check.
    if (!llvm::isa<llvm::AllocaInst, llvm::Constant>(base)) checks_.push_back({&at, base, address, size});
  }

  llvm::Function& function_;
  FaultSites& faults_;
  llvm::Function& leavesRange_;
  BasePointers bases_{BasePointers::Integers::Follow};
  std::vector<Check> checks_;
};

}  // namespace

void guardPointers(llvm::Function& kernel, FaultSites& faults) {
  for (llvm::Function* function : functionsCalledFrom(kernel)) PointerGuards(*function, faults).run();
}

}  // namespace rhizome::translator
