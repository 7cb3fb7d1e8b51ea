// Recognises each failure handler by its name, and recovers the index and size from the comparison that leads to it.
#include "translator/transforms/faults/checks.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral droppableMetadata = "rhizome.check";
constexpr llvm::StringLiteral outOfRange = "index {0} is out of range for size {1}";
constexpr llvm::StringLiteral nullDereference = "null pointer dereference";

void markDroppable(llvm::CallInst* fault) {
  fault->setMetadata(droppableMetadata, llvm::MDNode::get(fault->getContext(), {}));
}

llvm::StringRef textArgument(const llvm::CallBase& call, unsigned index) {
  llvm::StringRef text;
  llvm::getConstantStringInfo(call.getArgOperand(index), text);
  return text;
}

/// The conditional branch that is the only way into `handler`, if there is one.
llvm::BranchInst* branchTo(llvm::BasicBlock& handler) {
  llvm::BasicBlock* before = handler.getSinglePredecessor();
  auto* branch = before ? llvm::dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
  return branch && branch->isConditional() ? branch : nullptr;
}

/// The comparison that sends control to `failure`, if it is a single one.
llvm::ICmpInst* failedComparison(llvm::CallBase& failure) {
  namespace match = llvm::PatternMatch;
  llvm::BranchInst* branch = branchTo(*failure.getParent());
  if (!branch) return nullptr;

  llvm::Value* condition = branch->getCondition();
  // `__builtin_expect(!bool(test), false)` leaves a trail of negations and conversions.
  for (llvm::Value* inner = nullptr;; condition = inner) {
    if (match::match(condition, match::m_Not(match::m_Value(inner)))) continue;
    auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
    if (!comparison || !match::match(comparison->getOperand(0), match::m_ZExt(match::m_Value(inner))) ||
        !inner->getType()->isIntegerTy(1))
      return comparison;
  }
}

/// Clang's check allows the index `size` when only an address is formed, as in `&array[size]`. That includes
/// `array[size].method()`, so the check is tightened where the element is passed as an object.
void forbidEndAsObject(llvm::ICmpInst& test) {
  const auto isObjectOfCall = [](const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return call && call->isArgOperand(&use) && call->getParamDereferenceableBytes(use.getOperandNo()) > 0;
  };
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(test.getParent()->getTerminator());
  if (test.getPredicate() != llvm::ICmpInst::ICMP_ULE || !branch) return;
  for (const llvm::Instruction& next : *branch->getSuccessor(0)) {
    if (!llvm::isa<llvm::GetElementPtrInst>(next)) continue;
    if (llvm::any_of(next.uses(), isObjectOfCall)) test.setPredicate(llvm::ICmpInst::ICMP_ULT);
    return;
  }
}

llvm::CallInst* lowerIndexCheck(llvm::CallBase& failure, FaultSites& faults) {
  llvm::ICmpInst* test = failedComparison(failure);
  if (!test || !test->isUnsigned()) return faults.replace(failure, faultReason("an index is out of range"));
  forbidEndAsObject(*test);
  return faults.replace(failure, faultReason(outOfRange), {test->getOperand(0), test->getOperand(1)});
}

llvm::CallInst* lowerNullCheck(llvm::CallBase& failure, FaultSites& faults) {
  // In `p[i]` it is `p` that may be null, whereas Clang tests `p + i`.
  if (llvm::ICmpInst* test = failedComparison(failure))
    while (auto* element = llvm::dyn_cast<llvm::GEPOperator>(test->getOperand(0)))
      test->setOperand(0, element->getPointerOperand());
  return faults.replace(failure, faultReason(nullDereference));
}

/// Inside the library, pointers are valid as long as its assertions hold, and a test would cost more than the access.
void skipNullCheck(llvm::CallBase& failure) {
  llvm::BasicBlock* handler = failure.getParent();
  if (llvm::BranchInst* branch = branchTo(*handler))
    branch->setCondition(llvm::ConstantInt::getBool(failure.getContext(), branch->getSuccessor(0) != handler));
}

llvm::CallInst* lowerLibraryAssertion(llvm::CallBase& failure, FaultSites& faults) {
  const llvm::StringRef condition = textArgument(failure, libstdcxx::assertionConditionArgument);
  const auto fault = [&](const llvm::Twine& message) { return faults.replace(failure, faultReason(message)); };
  const auto caller = [&] { return "'" + sourceName(*failure.getFunction()) + "'"; };
  switch (libstdcxx::classifyAssertion(textArgument(failure, libstdcxx::assertionFunctionArgument), condition)) {
    case libstdcxx::Assertion::BadIndex: return lowerIndexCheck(failure, faults);
    case libstdcxx::Assertion::NullPointer: return fault(nullDereference);
    case libstdcxx::Assertion::EmptyContainer: return fault(caller() + " was called on an empty container");
    case libstdcxx::Assertion::EmptyOptional: return fault("an empty std::optional was dereferenced");
    case libstdcxx::Assertion::Other: break;
  }
  return fault(caller() + " requires " + condition);
}

/// The size of the `vector<bool>` or `bitset` whose `operator[]` this is; libstdc++ checks neither. Otherwise null.
llvm::Value* bitCount(llvm::Function& function, llvm::IRBuilder<>& builder) {
  if (const std::optional<std::uint64_t> size = libstdcxx::bitsetSubscriptSize(function.getName()))
    return builder.getInt64(*size);
  if (!libstdcxx::isBitVectorSubscript(function.getName())) return nullptr;

  // It begins with two iterators, each a pointer to a word and a bit in that word.
  llvm::Type* iterator = llvm::StructType::get(builder.getPtrTy(), builder.getInt32Ty());
  const auto read = [&](unsigned which, unsigned member) {
    return builder.CreateLoad(iterator->getStructElementType(member),
                              builder.CreateConstInBoundsGEP2_32(iterator, function.getArg(0), which, member));
  };
  llvm::Value* first = read(0, 0);
  llvm::Value* bytes = builder.CreatePtrDiff(builder.getInt8Ty(), read(1, 0), first);
  llvm::Value* wholeBits = builder.CreateShl(bytes, 3);
  return builder.CreateAdd(wholeBits, builder.CreateZExt(read(1, 1), builder.getInt64Ty()));
}

void checkBitIndex(llvm::Function& function, FaultSites& faults) {
  llvm::Instruction& start = *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  llvm::IRBuilder<> builder(&start);
  if (llvm::Value* size = bitCount(function, builder)) {
    // A `bitset::reference` is returned through a parameter before `this`.
    llvm::Value* index = function.getArg(function.arg_size() - 1);
    markDroppable(faults.guard(start, builder.CreateICmpUGE(index, size), faultReason(outOfRange), {index, size}));
  }
}

void lowerFailure(llvm::CallBase& call, FaultSites& faults) {
  const llvm::StringRef name = calleeName(call);
  if (name == clang_names::indexHandler) {
    markDroppable(lowerIndexCheck(call, faults));
  } else if (name == clang_names::divisionHandler) {
    markDroppable(faults.replace(call, faultReason("integer division by zero")));
  } else if (name == clang_names::nullHandler) {
    if (isLibrary(*call.getFunction())) skipNullCheck(call);
    markDroppable(lowerNullCheck(call, faults));
  } else if (libstdcxx::isAssertionHandler(name)) {
    markDroppable(lowerLibraryAssertion(call, faults));
  } else if (name == "__assert_fail") {
    faults.replace(call, faultReason("assertion '" + textArgument(call, 0) + "' failed"));
  } else if (name == "llvm.trap" || name == "llvm.debugtrap") {
    faults.replace(call, faultReason("a trap instruction was reached"));
  } else if (name == "rhizomeFault") {
    faults.replace(call, faultReason(textArgument(call, 0)),
                   llvm::SmallVector<llvm::Value*>(llvm::drop_begin(call.args())));
  } else if (name == "rhizomeArenaFull") {
    faults.replace(call, {format::Reason::Kind::ArenaFull, "the arena is full", ""}, call.getArgOperand(0));
  } else if (name == "rhizomeItemHeapFull") {
    faults.replace(call, {format::Reason::Kind::ItemHeapFull, "the item's heap is full", ""}, call.getArgOperand(0));
  } else if (name == "rhizomeOutputFull") {
    faults.replace(call, {format::Reason::Kind::OutputFull, "the output buffer is full", ""}, call.getArgOperand(0));
  }
}

}  // namespace

void lowerChecks(llvm::Function& function, FaultSites& faults) {
  const llvm::SmallVector<llvm::CallBase*> found = instructionsIn<llvm::CallBase>(function);
  // Weak handles, because making a fault site erases the rest of its block.
  for (llvm::Value* call : llvm::SmallVector<llvm::WeakVH>(found.begin(), found.end()))
    if (call) lowerFailure(*llvm::cast<llvm::CallBase>(call), faults);
  checkBitIndex(function, faults);
}

void dropChecks(llvm::Module& module) {
  for (llvm::CallBase* fault : callsOf(module.getFunction(faultName)))
    if (fault->hasMetadata(droppableMetadata)) fault->eraseFromParent();
}

}  // namespace rhizome::translator
