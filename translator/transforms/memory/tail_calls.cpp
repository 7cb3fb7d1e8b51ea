// Follows the paths from a call to a return, and evaluates their instructions as if before the call.
#include "translator/transforms/memory/tail_calls.hpp"

#include <llvm/Analysis/InstructionSimplify.h>

#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

/// The operand bundle in which a call keeps its condition.
constexpr llvm::StringLiteral tailBundle = "rhizome.tail";
constexpr unsigned longestPath = 6;
constexpr std::int64_t farthestField = 256;

/// The call may fail or throw, so a load must not rely on its return to be valid. A field beside one that has been read
/// already is at least within the buffer.
bool mayLoadEarly(const llvm::LoadInst& load, const llvm::Value& address, const llvm::CallBase& call,
                  const llvm::DominatorTree& dominators) {
  if (!load.isSimple() || !load.hasMetadata(llvm::LLVMContext::MD_invariant_load)) return false;
  return llvm::any_of(llvm::instructions(*call.getFunction()), [&](const llvm::Instruction& other) {
    const auto* earlier = llvm::dyn_cast<llvm::LoadInst>(&other);
    if (!earlier) return false;
    const std::optional<std::int64_t> distance =
        address.getPointerOffsetFrom(earlier->getPointerOperand(), call.getDataLayout());
    return distance && std::abs(*distance) < farthestField &&
           llvm::commonAlignment(earlier->getAlign(), *distance) >= load.getAlign() &&
           dominators.dominates(earlier, &call);
  });
}

/// The values of the instructions along one path that starts at a call. They are copies, which come before the call.
class EarlyValues {
 public:
  EarlyValues(llvm::CallBase& call, const llvm::DominatorTree& dominators) : call_(&call), dominators_(&dominators) {}

  /// Null if it depends on what the call does, but for the call's own result.
  llvm::Value* of(llvm::Value* value) const {
    const auto known = values_.find(value);
    return known == values_.end() ? value : known->second;
  }

  bool isEarly(llvm::Value* value) const { return of(value) && of(value) != call_; }

  /// Whether `value` is the call's result, or has been put together again from its members.
  bool isResult(llvm::Value* value) const {
    const auto* members = llvm::dyn_cast<llvm::StructType>(call_->getType());
    return of(value) == call_ ||
           (value->getType() == members && members_.lookup(value).size() == members->getNumElements());
  }

  void pass(llvm::Instruction& instruction) {
    values_[&instruction] = evaluate(instruction);
    members_[&instruction] = membersIn(instruction);
  }

  void cross(const llvm::BasicBlock& from, llvm::BasicBlock& to) {
    const EarlyValues before = *this;
    for (llvm::PHINode& phi : to.phis()) {
      values_[&phi] = before.of(phi.getIncomingValueForBlock(&from));
      members_[&phi] = before.members_.lookup(phi.getIncomingValueForBlock(&from));
    }
  }

 private:
  using Members = std::set<unsigned>;

  llvm::Value* evaluate(llvm::Instruction& instruction) {
    llvm::SmallVector<llvm::Value*> operands;
    for (llvm::Value* operand : instruction.operand_values()) operands.push_back(of(operand));
    if (llvm::is_contained(operands, nullptr)) return nullptr;
    if (llvm::isa<llvm::BinaryOperator>(instruction))
      if (llvm::Value* same =
              llvm::simplifyBinOp(instruction.getOpcode(), operands[0], operands[1], call_->getDataLayout());
          same == operands[0] || same == operands[1])
        return same;
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (llvm::is_contained(operands, call_) ||
        !(load ? mayLoadEarly(*load, *operands.front(), *call_, *dominators_) : isMovable(instruction)))
      return nullptr;
    llvm::Instruction* copy = instruction.clone();
    for (const auto& [use, operand] : llvm::zip(copy->operands(), operands)) use.set(operand);
    copy->dropUBImplyingAttrsAndUnknownMetadata({llvm::LLVMContext::MD_invariant_load, llvm::LLVMContext::MD_tbaa});
    copy->setName(instruction.getName());
    copy->insertBefore(call_);
    return copy;
  }

  Members membersIn(llvm::Instruction& instruction) const {
    const auto* taken = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
    if (taken && taken->getNumIndices() == 1 && of(instruction.getOperand(0)) == call_) return {taken->getIndices()[0]};
    const auto* put = llvm::dyn_cast<llvm::InsertValueInst>(&instruction);
    if (!put || put->getType() != call_->getType() || put->getNumIndices() != 1) return {};
    const unsigned index = put->getIndices()[0];
    if (members_.lookup(put->getOperand(1)) != Members{index}) return {};
    Members all = members_.lookup(put->getOperand(0));
    all.insert(index);
    return all;
  }

  static bool isMovable(const llvm::Instruction& instruction) {
    return !instruction.mayReadOrWriteMemory() && llvm::isSafeToSpeculativelyExecute(&instruction);
  }

  llvm::CallBase* call_;
  const llvm::DominatorTree* dominators_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> values_;
  /// The member of the result that a value is, or those that an aggregate of its type holds in their places.
  llvm::DenseMap<llvm::Value*, Members> members_;
};

/// The condition under which the code from `start` on does nothing but return the result of `call`; null for never.
llvm::Value* onlyReturns(llvm::Instruction& start, llvm::CallBase& call, EarlyValues values, unsigned blocksLeft) {
  llvm::BasicBlock& block = *start.getParent();
  for (llvm::Instruction& each : llvm::make_range(start.getIterator(), block.getTerminator()->getIterator())) {
    if (each.mayHaveSideEffects()) return nullptr;
    values.pass(each);
  }
  llvm::IRBuilder<> builder(&call);
  if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator()))
    return !exit->getReturnValue() || values.isResult(exit->getReturnValue()) ? builder.getTrue() : nullptr;
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (!branch || blocksLeft == 0 || (branch->isConditional() && !values.isEarly(branch->getCondition())))
    return nullptr;

  llvm::SmallVector<llvm::Value*, 2> ways;
  for (llvm::BasicBlock* next : llvm::successors(&block)) {
    if (next == call.getParent()) {
      ways.push_back(nullptr);
      continue;
    }
    EarlyValues onward = values;
    onward.cross(block, *next);
    ways.push_back(onlyReturns(*next->getFirstNonPHI(), call, std::move(onward), blocksLeft - 1));
  }
  if (branch->isUnconditional() || (!ways[0] && !ways[1])) return ways[0];
  return builder.CreateSelect(values.of(branch->getCondition()), ways[0] ? ways[0] : builder.getFalse(),
                              ways[1] ? ways[1] : builder.getFalse());
}

}  // namespace

llvm::Value* computeBefore(llvm::Value& value, llvm::CallBase& call, const llvm::DominatorTree& dominators) {
  EarlyValues values(call, dominators);
  auto* last = llvm::dyn_cast<llvm::Instruction>(&value);
  if (last && last->getParent() == call.getParent() && call.comesBefore(last))
    for (llvm::Instruction& each : llvm::make_range(std::next(call.getIterator()), std::next(last->getIterator())))
      values.pass(each);
  return values.isEarly(&value) ? values.of(&value) : nullptr;
}

void markTailCalls(llvm::ArrayRef<llvm::CallBase*> calls) {
  llvm::Function& function = *calls.front()->getFunction();
  const llvm::DominatorTree dominators(function);
  for (llvm::CallBase* call : calls) {
    llvm::Value* isLast = onlyReturns(*call->getNextNode(), *call, EarlyValues(*call, dominators), longestPath);
    if (!isLast) continue;
    const llvm::OperandBundleDef bundle(tailBundle.str(), isLast);
    llvm::ReplaceInstWithInst(call, llvm::CallBase::Create(call, llvm::ArrayRef(bundle)));
  }
  // The code after a call can use the copies instead of loading again.
  runLlvmPasses(function, "dce,early-cse");
}

llvm::Value* tailCallCondition(const llvm::CallBase& call) {
  const std::optional<llvm::OperandBundleUse> bundle = call.getOperandBundle(tailBundle);
  return bundle ? bundle->Inputs.front().get() : nullptr;
}

}  // namespace rhizome::translator
