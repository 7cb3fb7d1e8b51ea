// Follows each local's address through offsets, phis and selects.
#include "translator/support/local_uses.hpp"

#include <llvm/Analysis/StackLifetime.h>
#include <llvm/Transforms/Scalar/SROA.h>

namespace rhizome::translator {
namespace {

class LocalWalker {
 public:
  LocalWalker(llvm::AllocaInst& local, const llvm::StackLifetime& lifetimes)
      : local_(local), layout_(local.getDataLayout()), lifetimes_(lifetimes) {}

  LocalUses run() {
    uses_.escapes = !local_.isStaticAlloca();
    follow(local_, 0);
    return uses_;
  }

 private:
  using Offset = std::optional<std::int64_t>;

  void follow(llvm::Instruction& pointer, Offset offset) {
    if (const auto [known, isNew] = offsets_.try_emplace(&pointer, offset); !isNew) {
      uses_.mayOverrun |= known->second != offset;
      return;
    }
    for (llvm::Use& use : pointer.uses())
      if (!uses_.escapes) visit(use, offset);
  }

  void visit(llvm::Use& use, Offset offset) {
    auto& user = *llvm::cast<llvm::Instruction>(use.getUser());
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&user)) {
      llvm::APInt step(64, 0);
      follow(user,
             offset && element->accumulateConstantOffset(layout_, step) ? *offset + step.getSExtValue() : Offset());
    } else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(user)) {
      llvm::SmallVector<const llvm::Value*> objects;
      llvm::getUnderlyingObjects(&user, objects, nullptr, /*MaxLookup=*/0);
      uses_.isMixed |= objects.size() != 1;
      follow(user, offset);
    } else if (llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1)) {
      access(user, offset, layout_.getTypeStoreSize(llvm::getLoadStoreType(&user)));
    } else if (const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&user)) {
      const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bulk->getLength());
      access(user, offset, length ? length->getZExtValue() : UINT64_MAX);
    } else {
      uses_.escapes |= !user.isLifetimeStartOrEnd() && !llvm::isa<llvm::ICmpInst>(user) && !isOnlySubtracted(user);
    }
  }

  static bool isOnlySubtracted(const llvm::Instruction& number) {
    using namespace llvm::PatternMatch;
    return llvm::isa<llvm::PtrToIntInst>(number) && llvm::all_of(number.users(), [](const llvm::User* user) {
             return match(user, m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value())));
           });
  }

  void access(const llvm::Instruction& user, Offset offset, std::uint64_t bytes) {
    const std::uint64_t size = *local_.getAllocationSize(layout_);
    uses_.mayOverrun |= !offset || bytes > size || static_cast<std::uint64_t>(*offset) > size - bytes;
    uses_.escapes |= lifetimes_.isReachable(&user) && !lifetimes_.isAliveAfter(&local_, &user);
  }

  llvm::AllocaInst& local_;
  const llvm::DataLayout& layout_;
  const llvm::StackLifetime& lifetimes_;
  llvm::DenseMap<llvm::Value*, Offset> offsets_;
  LocalUses uses_;
};

/// Where null is a valid address, LLVM keeps such tests, and with them the local.
void foldNullTests(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
    if (!test || !test->isEquality() || !llvm::isa<llvm::ConstantPointerNull>(test->getOperand(1)) ||
        !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(test->getOperand(0))))
      continue;
    test->replaceAllUsesWith(
        llvm::ConstantInt::getBool(test->getType(), test->getPredicate() == llvm::ICmpInst::ICMP_NE));
    test->eraseFromParent();
  }
}

}  // namespace

llvm::MapVector<llvm::AllocaInst*, LocalUses> findLocalUses(llvm::Function& function) {
  llvm::MapVector<llvm::AllocaInst*, LocalUses> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) found[local];
  if (found.empty()) return found;
  const llvm::SmallVector<const llvm::AllocaInst*> locals(llvm::make_first_range(found));
  llvm::StackLifetime lifetimes(function, locals, llvm::StackLifetime::LivenessType::Must);
  lifetimes.run();
  for (auto& [local, uses] : found) uses = LocalWalker(*local, lifetimes).run();
  return found;
}

llvm::PreservedAnalyses PromoteLocals::run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  llvm::SROAPass sroa(llvm::SROAOptions::ModifyCFG);
  if (!function.hasFnAttribute(llvm::Attribute::SanitizeAddress)) return sroa.run(function, analyses);

  // Promoting a local that holds the address of another brings that one's uses into sight.
  for (std::size_t pinnedBefore = SIZE_MAX;;) {
    foldNullTests(function);
    llvm::SmallVector<llvm::Instruction*> pins;  // SROA leaves a local whose address becomes a number.
    for (const auto& [local, uses] : findLocalUses(function))
      if (uses.escapes || uses.mayOverrun)
        pins.push_back(
            new llvm::PtrToIntInst(local, llvm::Type::getInt64Ty(function.getContext()), "", local->getNextNode()));
    const llvm::PreservedAnalyses preserved = sroa.run(function, analyses);
    for (llvm::Instruction* pin : pins) pin->eraseFromParent();
    analyses.invalidate(function, preserved);
    const bool hasProgressed = pins.size() < pinnedBefore && !preserved.areAllPreserved();
    pinnedBefore = pins.size();
    if (pins.empty() || !hasProgressed) return llvm::PreservedAnalyses::none();
  }
}

}  // namespace rhizome::translator
