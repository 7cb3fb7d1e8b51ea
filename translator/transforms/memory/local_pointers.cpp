// Iterates to a fixed point over all functions at once. Any use of an address that is not listed here makes it escape.
#include "translator/transforms/memory/local_pointers.hpp"

#include <numeric>

#include "translator/analysis/memory_access.hpp"

namespace rhizome::translator {
namespace {

/// About a tenth of a second.
constexpr std::uint64_t mostSteps = 10'000'000;

LocalTargets otherTargets() { return {.objects = {}, .mayBeOther = true}; }

std::uint64_t gapBetween(const StridedOffsets& left, const StridedOffsets& right) {
  return std::abs(left.start - right.start);
}

/// Offsets that are too large to add safely become any offset.
LocalTargets shifted(LocalTargets targets, const llvm::APInt& bytes, std::uint64_t stride) {
  for (StridedOffsets& offsets : llvm::make_second_range(targets.objects)) {
    offsets.stride = bytes.isSignedIntN(32) ? std::gcd(offsets.stride, stride) : 1;
    offsets.start = offsets.stride == 1 ? 0 : offsets.start + bytes.getSExtValue();
    if (offsets.stride > 0) offsets.start %= static_cast<std::int64_t>(offsets.stride);
  }
  return targets;
}

/// The kernel, and the functions that later passes call.
bool hasUnknownCallers(const llvm::Function& function) {
  return !function.hasLocalLinkage() || function.hasAddressTaken() || function.getName().starts_with("support.");
}

}  // namespace

bool mayOverlap(StridedOffsets left, std::uint64_t leftSize, StridedOffsets right, std::uint64_t rightSize) {
  if (left.start > right.start) return mayOverlap(right, rightSize, left, leftSize);
  const std::uint64_t stride = std::gcd(left.stride, right.stride);
  const std::uint64_t gap = gapBetween(left, right);
  return stride == 0 ? gap < leftSize : gap % stride < leftSize || stride - gap % stride < rightSize;
}

bool LocalTargets::add(const LocalTargets& more) {
  bool hasGrown = more.mayBeOther && !std::exchange(mayBeOther, true);
  for (const auto& [object, offsets] : more.objects) {
    const auto [known, isNew] = objects.insert({object, offsets});
    StridedOffsets& all = known->second;
    const std::uint64_t stride = std::gcd(std::gcd(all.stride, offsets.stride), gapBetween(all, offsets));
    hasGrown |= std::exchange(all.stride, stride) != stride || isNew;
  }
  return hasGrown;
}

LocalPointers::LocalPointers(llvm::Module& module) {
  std::vector<llvm::Instruction*> instructions;
  for (llvm::Function& function : module) {
    if (hasUnknownCallers(function))
      for (llvm::Argument& parameter : function.args()) widen(parameter, otherTargets());
    llvm::append_range(instructions, llvm::make_pointer_range(llvm::instructions(function)));
  }
  while (std::exchange(hasChanged_, false)) {
    for (llvm::Instruction* instruction : instructions) {
      visit(*instruction);
      if (hasGivenUp()) return;
    }
    for (const auto& [object, cells] : contents_)
      if (escapes(*object))
        for (const LocalTargets& held : llvm::make_second_range(cells)) escape(held);
    // Their operands may differ until everything else is known.
    if (!hasChanged_)
      for (llvm::Instruction* distance : distances_) checkDistance(*distance);
  }
}

bool LocalPointers::hasGivenUp() const { return steps_ > mostSteps; }

bool LocalPointers::merge(LocalTargets& targets, const LocalTargets& more) {
  steps_ += more.objects.size();
  return targets.add(more);
}

LocalTargets LocalPointers::of(llvm::Value& value) const {
  if (hasGivenUp()) return otherTargets();
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  if (llvm::isa<llvm::AllocaInst>(value) || (variable && variable->isThreadLocal())) {
    LocalTargets itself;
    itself.objects.insert({&value, {}});
    return itself;
  }
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value))
    return constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant) ? LocalTargets() : otherTargets();
  return targets_.lookup(&value);
}

void LocalPointers::visit(llvm::Instruction& instruction) {
  using llvm::Instruction;
  if (instruction.isAtomic()) return escapeOperands(instruction);
  switch (instruction.getOpcode()) {
    case Instruction::Alloca:
    case Instruction::Br: return;
    case Instruction::ICmp: return widen(instruction, otherTargets());
    case Instruction::Load: return widen(instruction, loaded(llvm::cast<llvm::LoadInst>(instruction)));
    case Instruction::Store: return visitStore(llvm::cast<llvm::StoreInst>(instruction));
    case Instruction::Invoke:
    case Instruction::Call: return visitCall(llvm::cast<llvm::CallBase>(instruction));
    case Instruction::GetElementPtr:
      return widen(instruction, stepped(llvm::cast<llvm::GetElementPtrInst>(instruction)));
    case Instruction::Ret:
      if (hasUnknownCallers(*instruction.getFunction())) escapeOperands(instruction);
      for (llvm::Value* result : instruction.operand_values()) widen(*instruction.getFunction(), of(*result));
      return;
    case Instruction::PtrToInt:
      if (!instruction.getType()->isIntegerTy(64)) break;
      [[fallthrough]];
    case Instruction::IntToPtr:
    case Instruction::PHI:
    case Instruction::Select:
    case Instruction::Freeze:
    case Instruction::InsertValue:
    case Instruction::ExtractValue:
      for (llvm::Value* operand : instruction.operand_values())
        if (!operand->getType()->isIntegerTy(1)) widen(instruction, of(*operand));
      return;
    case Instruction::Add:
      // LLVM moves constants in this way when it counts the turns of a loop over pointers.
      if (const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
          bytes && llvm::isa<llvm::PtrToIntInst>(instruction.getOperand(0)))
        return widen(instruction, shifted(of(*instruction.getOperand(0)), bytes->getValue(), 0));
      break;
    case Instruction::Sub: distances_.insert(&instruction); return widen(instruction, otherTargets());
    default: break;
  }
  escapeOperands(instruction);
}

void LocalPointers::visitStore(llvm::StoreInst& store) {
  const LocalTargets address = of(*store.getPointerOperand());
  const LocalTargets value = of(*store.getValueOperand());
  if (address.mayBeOther) escape(value);
  for (const auto& [object, offsets] : address.objects)
    hasChanged_ |= merge(contents_[object][{offsets, accessSize(store)}], value);
}

void LocalPointers::visitCall(llvm::CallBase& call) {
  llvm::Function& callee = *call.getCalledFunction();
  if (call.isLifetimeStartOrEnd()) return;
  if (callee.isDeclaration()) return escapeOperands(call);
  for (const auto& [parameter, argument] : llvm::zip(callee.args(), call.args())) widen(parameter, of(*argument));
  widen(call, targets_.lookup(&callee));
}

LocalTargets LocalPointers::loaded(llvm::LoadInst& load) {
  const LocalTargets address = of(*load.getPointerOperand());
  LocalTargets found{.objects = {}, .mayBeOther = address.mayBeOther};
  for (const auto& [object, offsets] : address.objects) {
    // Later passes may set an item variable.
    found.mayBeOther |= escapes(*object) || llvm::isa<llvm::GlobalVariable>(object);
    const auto cells = contents_.find(object);
    if (cells == contents_.end()) continue;
    steps_ += cells->second.size();
    for (const auto& [cell, held] : cells->second)
      if (mayOverlap(offsets, accessSize(load), cell.first, cell.second)) merge(found, held);
  }
  return found;
}

LocalTargets LocalPointers::stepped(llvm::GetElementPtrInst& step) {
  for (llvm::Value* index : step.indices()) escape(of(*index));
  if (llvm::isa<llvm::ConstantPointerNull>(step.getPointerOperand())) return otherTargets();
  llvm::MapVector<llvm::Value*, llvm::APInt> terms;
  llvm::APInt constant(64, 0);
  step.collectOffset(step.getDataLayout(), 64, terms, constant);
  std::uint64_t stride = 0;
  for (const llvm::APInt& factor : llvm::make_second_range(terms))
    stride = std::gcd(stride, factor.abs().getZExtValue());
  // An offset that wraps round keeps only its lowest bits.
  if (!step.isInBounds()) stride &= -stride;
  return shifted(of(*step.getPointerOperand()), constant, stride);
}

/// A difference of addresses is a plain number if both lie in the same objects. Should it lead from one of those to
/// another, then the arithmetic that does so has made the first escape.
void LocalPointers::checkDistance(llvm::Instruction& distance) {
  const LocalTargets last = of(*distance.getOperand(0));
  const LocalTargets first = of(*distance.getOperand(1));
  const auto isInBoth = [&](llvm::Value* object) { return first.objects.contains(object) && !escapes(*object); };
  if (last.mayBeOther || first.mayBeOther || last.objects.size() != first.objects.size() ||
      !llvm::all_of(llvm::make_first_range(last.objects), isInBoth))
    escapeOperands(distance);
}

void LocalPointers::escapeOperands(llvm::Instruction& instruction) {
  for (llvm::Value* operand : instruction.operand_values()) escape(of(*operand));
  if (!instruction.getType()->isVoidTy()) widen(instruction, otherTargets());
}

void LocalPointers::escape(const LocalTargets& targets) {
  for (llvm::Value* object : llvm::make_first_range(targets.objects)) hasChanged_ |= escaped_.insert(object).second;
}

}  // namespace rhizome::translator
