// A worklist of values, each with the number of loads that separate it from the pointer: 0 for the pointer itself, 1
// for memory that holds it, and so on.
#include "translator/analysis/pointer_escape.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

class EscapeAnalysis {
 public:
  EscapeAnalysis(const FieldMarks& marks, std::uint64_t pointeeSize) : marks_(marks), pointeeSize_(pointeeSize) {}

  bool run(llvm::StringRef member, unsigned depth) {
    followMember(member, depth);
    for (std::size_t next = 0; next < followed_.size();) {
      const auto [value, loads] = followed_[next++];
      if (loads > mostLoads) return false;
      for (llvm::Use& use : value->uses())
        if (!isHarmless(use, loads)) return false;
    }
    return true;
  }

 private:
  static constexpr unsigned mostLoads = 4;

  /// Adds `value`, from which `loads` loads may yield the pointer. Always returns true, for use in conditions.
  bool follow(llvm::Value* value, unsigned loads) {
    followed_.insert({value, loads});
    return true;
  }

  /// Follows every access of `member`, in any object.
  bool followMember(llvm::StringRef member, unsigned loads) {
    for (llvm::CallBase* access : marks_.accesses(member)) follow(access, loads);
    return true;
  }

  /// The pointer is stored at `address`. All reads of that can be found only if it is a local or a marked member.
  bool followMemory(llvm::Value* address, unsigned loads) {
    llvm::Value* object = llvm::getUnderlyingObject(address);
    if (llvm::isa<llvm::AllocaInst>(object)) return follow(object, loads);
    const llvm::StringRef member = FieldMarks::labelOf(*object);
    return !member.empty() && marks_.isPointerMember(member) && followMember(member, loads);
  }

  bool fits(const llvm::Instruction& access, llvm::Type* type) const {
    return access.getDataLayout().getTypeStoreSize(type) <= pointeeSize_;
  }

  bool isHarmless(llvm::Use& use, unsigned loads) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::InsertValueInst, llvm::ExtractValueInst>(user))
      return !mayHoldPointer(*user->getType()) || follow(user, loads);
    if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user))
      return loads > 0 ? follow(step, loads) : isHarmlessStep(*step);
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) return isHarmlessCall(*call, use, loads);
    if (llvm::isa<llvm::LoadInst>(user))
      return loads == 0 ? fits(*user, user->getType()) : !mayHoldPointer(*user->getType()) || follow(user, loads - 1);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      if (use.getOperandNo() == 0) return followMemory(store->getPointerOperand(), loads + 1);
      return loads > 0 || fits(*store, store->getValueOperand()->getType());
    }
    if (llvm::isa<llvm::ReturnInst>(user))
      return llvm::all_of(callsOf(user->getFunction()), [&](llvm::CallBase* call) { return follow(call, loads); });
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user))
      return loads == 0 && use.getOperandNo() == 0 && fits(*user, user->getOperand(1)->getType());
    // A pointer that is compared with another may be the end of its array.
    if (llvm::isa<llvm::ICmpInst>(user))
      return loads > 0 || llvm::isa<llvm::ConstantPointerNull>(user->getOperand(1 - use.getOperandNo()));
    return llvm::isa<llvm::PtrToIntInst>(user) && user->use_empty();
  }

  /// The ABI passes some small objects as 64-bit integers.
  static bool mayHoldPointer(const llvm::Type& type) {
    return type.isPointerTy() || type.isAggregateType() || (type.getPrimitiveSizeInBits() >= 64 && !type.isDoubleTy());
  }

  bool isHarmlessStep(llvm::GetElementPtrInst& step) {
    if (step.getNumIndices() == 0 || !llvm::PatternMatch::match(step.getOperand(1), llvm::PatternMatch::m_Zero()))
      return false;
    llvm::Type* object = step.getSourceElementType();
    if (!fits(step, object)) return false;
    // A pointer into a member array stays within it, unless the array has one element and may stand for a longer one.
    return object->isArrayTy() ? object->getArrayNumElements() > 1 : follow(&step, 0);
  }

  bool isHarmlessCall(llvm::CallBase& call, const llvm::Use& argument, unsigned loads) {
    if (!FieldMarks::labelOf(call).empty()) return follow(&call, loads);
    if (llvm::isAssumeLikeIntrinsic(&call) && call.getType()->isVoidTy()) return true;
    if (auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
      if (loads > 0) return argument.getOperandNo() == 0 || followMemory(bulk->getRawDest(), loads);
      const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bulk->getLength());
      return length && length->getZExtValue() <= pointeeSize_;
    }
    llvm::Function* callee = call.getCalledFunction();
    if (!callee || argument.getOperandNo() >= callee->arg_size()) return false;
    return callee->isDeclaration() ? callee->getName() == faultName
                                   : follow(callee->getArg(argument.getOperandNo()), loads);
  }

  const FieldMarks& marks_;
  std::uint64_t pointeeSize_;
  llvm::SetVector<std::pair<llvm::Value*, unsigned>> followed_;
};

}  // namespace

bool staysOnPointee(const FieldMarks& marks, llvm::StringRef member, bool isReference, std::uint64_t pointeeSize) {
  // A reference member's mark is on the referenced address, whereas a pointer member's is on the member itself.
  return EscapeAnalysis(marks, pointeeSize).run(member, isReference ? 0 : 1);
}

}  // namespace rhizome::translator
