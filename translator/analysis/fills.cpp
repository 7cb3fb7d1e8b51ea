// Derives a formula for each store's address, and for the conditions under which a work-item would skip it.
#include "translator/analysis/fills.hpp"

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

/// Whether `value` is a constant plus a multiple of each global id, in any one launch.
bool isLinear(llvm::Value& value, Bounds& bounds) {
  if (bounds.of(value, nullptr).isFixed) return true;
  auto* operation = llvm::dyn_cast<llvm::Instruction>(&value);
  if (!operation) return false;
  const auto isLinearAt = [&](unsigned index) { return isLinear(*operation->getOperand(index), bounds); };
  const auto isFixedAt = [&](unsigned index) { return bounds.of(*operation->getOperand(index), nullptr).isFixed; };
  switch (operation->getOpcode()) {
    case llvm::Instruction::Call: return calleeName(llvm::cast<llvm::CallBase>(value)) == "cl.get_global_id";
    case llvm::Instruction::Add: return isLinearAt(0) && isLinearAt(1);
    case llvm::Instruction::Mul: return (isFixedAt(0) && isLinearAt(1)) || (isFixedAt(1) && isLinearAt(0));
    case llvm::Instruction::Sub:
    case llvm::Instruction::Shl: return isFixedAt(1) && isLinearAt(0);
    case llvm::Instruction::SExt:
    case llvm::Instruction::ZExt: return isLinearAt(0);
    case llvm::Instruction::Trunc:
      return value.getType()->isIntegerTy(32) && operation->getOperand(0)->getType()->isIntegerTy(64) && isLinearAt(0);
    default: return false;
  }
}

std::optional<Formula> linearAddress(llvm::Value& pointer, Bounds& bounds) {
  using Kind = format::Bound::Kind;
  auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer);
  if (!step) return bounds.of(pointer, nullptr).isFixed ? std::optional(bounds.of(pointer, nullptr)) : std::nullopt;
  llvm::MapVector<llvm::Value*, llvm::APInt> terms;
  llvm::APInt constant(64, 0);
  std::optional<Formula> address = linearAddress(*step->getPointerOperand(), bounds);
  if (!address || !step->collectOffset(step->getDataLayout(), 64, terms, constant)) return std::nullopt;
  Formulas& formulas = bounds.formulas;
  const auto number = [&](const llvm::APInt& value) { return formulas.leaf(Kind::Constant, 64, value.getZExtValue()); };
  Formula sum = formulas.combine(Kind::Add, *address, number(constant));
  for (const auto& [index, factor] : terms) {
    if (!index->getType()->isIntegerTy(64) || !isLinear(*index, bounds)) return std::nullopt;
    sum =
        formulas.combine(Kind::Add, sum, formulas.combine(Kind::Multiply, bounds.of(*index, nullptr), number(factor)));
  }
  return sum;
}

bool mayReturnAvoiding(llvm::BasicBlock& start, llvm::BasicBlock& avoided) {
  llvm::df_iterator_default_set<llvm::BasicBlock*> seen;
  seen.insert(&avoided);
  return llvm::any_of(llvm::depth_first_ext(&start, seen), [](const llvm::BasicBlock* block) {
    return llvm::isa<llvm::ReturnInst>(block->getTerminator());
  });
}

/// Formulas that are all empty if no item returns without having passed through `block`.
std::optional<llvm::SmallVector<Formula>> detoursAround(llvm::BasicBlock& block, Bounds& bounds) {
  llvm::SmallVector<Formula> detours;
  for (const llvm::DomTreeNode* node = bounds.conditions.dominatorsOf(*block.getParent())[&block]; node->getIDom();
       node = node->getIDom()) {
    llvm::BasicBlock& above = *node->getIDom()->getBlock();
    if (!mayReturnAvoiding(above, *node->getBlock())) continue;
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(above.getTerminator());
    if (!branch || !branch->isConditional() || node->getBlock()->getSinglePredecessor() != &above) return std::nullopt;
    const auto counterexamples =
        bounds.counterexamples(*branch->getCondition(), branch->getSuccessor(0) != node->getBlock(), above);
    if (!counterexamples) return std::nullopt;
    detours.append(*counterexamples);
  }
  return detours;
}

}  // namespace

void addFills(llvm::Function& kernel, Bounds& bounds, format::Proof& proof) {
  for (llvm::Instruction& write : llvm::instructions(kernel)) {
    if (!write.hasMetadata(unreadMetadata) || !llvm::isa<llvm::StoreInst, llvm::MemIntrinsic>(write)) continue;
    const MemoryAccess access = memoryAccessesOf(write).front();
    const std::optional<Formula> address = linearAddress(*access.pointer, bounds);
    if (!address || address->isFixed || access.size == 0) continue;
    const auto detours = detoursAround(*write.getParent(), bounds);
    if (!detours) continue;
    format::Fill fill{bounds.formulas.publish(*address, proof), access.size, {}};
    for (const Formula detour : *detours) fill.detours.push_back(bounds.formulas.publish(detour, proof));
    proof.fills.push_back(std::move(fill));
  }
}

}  // namespace rhizome::translator
