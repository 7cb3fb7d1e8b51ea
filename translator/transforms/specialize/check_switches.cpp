// A proved check never fails, so an edge that leads to its fault is never taken, however the code has been changed.
#include "translator/transforms/specialize/check_switches.hpp"

#include <llvm/Support/KnownBits.h>

#include "translator/analysis/path_conditions.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

constexpr unsigned reasonBits = 24;
constexpr std::uint32_t reasonMask = (1U << reasonBits) - 1;

/// Which side of a branch leads to a fault with a switch, and that switch.
struct SwitchedSide {
  unsigned side;
  std::uint32_t index;
};

std::optional<SwitchedSide> switchedSideOf(llvm::BranchInst& check) {
  for (unsigned side = 0; check.isConditional() && side < 2; ++side) {
    const auto site = faultAlong(*check.getParent(), *check.getSuccessor(side));
    const auto* reason = site ? llvm::dyn_cast<llvm::ConstantInt>(site->front()) : nullptr;
    if (reason && reason->getZExtValue() > reasonMask)
      return {{side, static_cast<std::uint32_t>(reason->getZExtValue() >> reasonBits) - 1}};
  }
  return std::nullopt;
}

/// Keeps a merged reason a phi of constants where it can, so that `--explain` can name each.
void clearSwitch(llvm::Use& reason) {
  auto* user = llvm::cast<llvm::Instruction>(reason.getUser());
  if (llvm::computeKnownBits(reason, user->getDataLayout()).getMaxValue().ule(reasonMask)) return;
  if (auto* merged = llvm::dyn_cast<llvm::PHINode>(reason); merged && merged->hasOneUse()) {
    for (llvm::Use& incoming : merged->incoming_values()) clearSwitch(incoming);
    return;
  }
  auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
  if (!phi) return reason.set(llvm::IRBuilder<>(user).CreateAnd(reason, reasonMask));
  llvm::BasicBlock* from = phi->getIncomingBlock(reason);
  phi->setIncomingValueForBlock(from, llvm::IRBuilder<>(from->getTerminator()).CreateAnd(reason, reasonMask));
}

bool mayReachFault(llvm::Function& function) {
  return llvm::any_of(reachableFrom({&function}), [](const llvm::Value* one) { return one->getName() == faultName; });
}

}  // namespace

void giveSwitch(llvm::BranchInst& check, std::uint32_t index) {
  const unsigned side = isFaultBlock(*check.getSuccessor(0)) ? 0 : 1;
  llvm::BasicBlock* shared = check.getSuccessor(side);
  llvm::BasicBlock* own = shared;
  if (!shared->getSinglePredecessor()) {
    llvm::ValueToValueMapTy copies;
    own = llvm::CloneBasicBlock(shared, copies, "", check.getFunction());
    llvm::remapInstructionsInBlocks({own}, copies);
    for (llvm::PHINode& phi : llvm::make_early_inc_range(own->phis())) {
      phi.replaceAllUsesWith(phi.getIncomingValueForBlock(check.getParent()));
      phi.eraseFromParent();
    }
    shared->removePredecessor(check.getParent());
    check.setSuccessor(side, own);
  }
  llvm::Instruction& fault = *own->getTerminator()->getPrevNode();
  if (const auto* reason = llvm::dyn_cast<llvm::ConstantInt>(fault.getOperand(0)))
    fault.setOperand(0, llvm::ConstantInt::get(reason->getType(), reason->getZExtValue() | (index + 1) << reasonBits));
}

llvm::Value* isCheckProved(llvm::IRBuilderBase& builder, llvm::BranchInst& check) {
  const std::optional<SwitchedSide> switched = switchedSideOf(check);
  return switched ? readSwitch(builder, switched->index, "isProved") : builder.getFalse();
}

void switchChecks(llvm::Function& function) {
  for (llvm::BranchInst* check : instructionsIn<llvm::BranchInst>(function)) {
    const std::optional<SwitchedSide> switched = switchedSideOf(*check);
    if (!switched) continue;
    llvm::IRBuilder<> builder(check);
    llvm::Value* isProved = isCheckProved(builder, *check);
    check->setCondition(switched->side == 0 ? builder.CreateAnd(builder.CreateNot(isProved), check->getCondition())
                                            : builder.CreateOr(isProved, check->getCondition()));
  }
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function))
    if (calleeName(*call) == faultName) clearSwitch(call->getArgOperandUse(0));
}

format::Switches switchesAgainstFaults(llvm::Function& kernel) {
  namespace match = llvm::PatternMatch;
  const auto bitOf = [](const llvm::Value* value) -> format::Switches {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
    const std::optional<std::uint32_t> index = call ? switchIndex(*call->getCalledFunction()) : std::nullopt;
    return index && *index < format::cpuSwitch ? format::Switches{1} << *index : 0;
  };
  format::Switches needed = 0;
  llvm::SmallSetVector<llvm::BasicBlock*, 16> reached;
  reached.insert(&kernel.getEntryBlock());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (llvm::Instruction& instruction : *reached[next])
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && mayReachFault(*call->getCalledFunction()))
        return 0;
    llvm::Instruction* end = reached[next]->getTerminator();
    llvm::Value* value = nullptr;
    llvm::BasicBlock* taken = nullptr;
    llvm::BasicBlock* other = nullptr;
    const bool isSwitched =
        (match::match(end, match::m_Br(match::m_Or(match::m_Value(value), match::m_Value()), taken, other)) ||
         match::match(
             end, match::m_Br(match::m_And(match::m_Not(match::m_Value(value)), match::m_Value()), other, taken))) &&
        bitOf(value) != 0;
    if (isSwitched) needed |= bitOf(value);
    for (llvm::BasicBlock* successor : llvm::successors(end))
      if (!isSwitched || successor == taken) reached.insert(successor);
  }
  return needed;
}

}  // namespace rhizome::translator
