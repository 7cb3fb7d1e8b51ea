// Iterates to a fixed point over all functions at once. The analysis is context-insensitive and flow-insensitive.
#include "translator/analysis/points_to.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "translator/analysis/array_indices.hpp"
#include "translator/analysis/item_escape.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

using format::Origin;

constexpr std::uint32_t selfOrigin = 0;
constexpr std::uint32_t variablesOrigin = 1;

PointsToSet unknownPointsTo() { return {.origins = {}, .locals = {}, .isUnknown = true}; }
PointsToSet originTarget(std::uint32_t origin, Offsets offsets) {
  return {.origins = {{origin, offsets}}, .locals = {}};
}

PointsToSet localTarget(llvm::Value& local) {
  PointsToSet targets;
  targets.locals.insert(&local);
  return targets;
}

bool carriesPointers(const llvm::Type* type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), carriesPointers);
}

/// The offsets that `step` may add, assuming that each index is within its array. An array of one element may stand for
/// a longer one, and so gives no bound.
Offsets distanceOf(const llvm::GetElementPtrInst& step) {
  const llvm::DataLayout& layout = step.getDataLayout();
  Offsets distance;
  std::uint64_t length = 0;
  for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index) {
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(index.getOperand())) {
      const std::uint64_t bytes =
          index.isStruct() ? layout.getStructLayout(index.getStructType())
                                 ->getElementOffset(constant->getZExtValue())
                                 .getFixedValue()
                           : constant->getSExtValue() * index.getSequentialElementStride(layout).getFixedValue();
      distance.low += static_cast<std::int64_t>(bytes);
      distance.high += static_cast<std::int64_t>(bytes);
    } else if (length > 1) {
      distance.high +=
          static_cast<std::int64_t>((length - 1) * index.getSequentialElementStride(layout).getFixedValue());
    } else {
      return Offsets::anywhere();
    }
    length = index.getIndexedType()->isArrayTy() ? index.getIndexedType()->getArrayNumElements() : 0;
  }
  return distance;
}

/// Whether `step` may be used as the end of its array, as in `end[-1]`, and so lie one element beyond `distanceOf`.
bool mayReachEnd(const llvm::GetElementPtrInst& step) {
  return !step.hasAllConstantIndices() && llvm::any_of(step.users(), [&](const llvm::User* user) {
    const auto* next = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
    if (next) return distanceOf(*next).low < 0 || mayReachEnd(*next);
    return llvm::getLoadStorePointerOperand(user) != &step &&
           !llvm::isa<llvm::AtomicRMWInst, llvm::MemIntrinsic, llvm::ICmpInst>(user);
  });
}

}  // namespace

FunctionSet functionsCalledFrom(llvm::Function& kernel) {
  FunctionSet functions;
  functions.insert(&kernel);
  for (std::size_t next = 0; next < functions.size(); ++next)
    for (const llvm::CallBase* call : instructionsIn<llvm::CallBase>(*functions[next]))
      if (llvm::Function* callee = call->getCalledFunction(); !callee->isDeclaration() && !isAllocator(*callee))
        functions.insert(callee);
  return functions;
}

bool PointsToSet::add(const PointsToSet& more) {
  bool hasGrown = locals.set_union(more.locals);
  hasGrown |= more.isUnknown && !std::exchange(isUnknown, true);
  for (const auto& [origin, offsets] : more.origins) {
    const auto [known, isNew] = origins.try_emplace(origin, offsets);
    const bool differs = known->second.isBounded && known->second != offsets;
    if (differs) known->second = Offsets::anywhere();
    hasGrown |= isNew || differs;
  }
  return hasGrown;
}

llvm::SmallVector<format::Place, 2> PointsToSet::places(std::uint64_t size) const {
  llvm::SmallVector<format::Place, 2> found;
  for (const auto& [origin, offsets] : origins)
    found.push_back(offsets.isBounded && size != 0
                        ? format::Place{origin, offsets.low, offsets.high - offsets.low + size}
                        : format::Place{origin, 0, 0});
  return found;
}

PointsTo::PointsTo(llvm::Function& kernel, Effort effort)
    : functions_(functionsCalledFrom(kernel)), inBoundsIndexing_(findInBoundsIndexing(functions_)) {
  std::vector<llvm::Instruction*> instructions;
  for (llvm::Function* function : functions_)
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(function))
      llvm::append_range(instructions, llvm::make_pointer_range(*block));
  for (restart(); hasChanged_ && (areWritesKnown_ || effort == Effort::Whole);) {
    hasChanged_ = false;
    for (llvm::Instruction* instruction : instructions) visit(*instruction);
    if (needsRestart_) restart();
  }
}

void PointsTo::restart() {
  entries_ = {{.origin = {Origin::Kind::Self}}, {.origin = {Origin::Kind::Variables}}};
  indices_.clear();
  targets_.clear();
  contents_.clear();
  numberHolders_.clear();
  exactLoads_.clear();
  needsRestart_ = false;
  hasChanged_ = true;
  for (llvm::Function* function : functions_) {
    const auto isSeen = [&](llvm::CallBase* call) { return functions_.contains(call->getFunction()); };
    if (function->hasLocalLinkage() && llvm::all_of(callsOf(function), isSeen)) continue;
    for (const llvm::Argument& parameter : function->args()) targets_[&parameter] = unknownPointsTo();
  }
}

PointsToSet PointsTo::of(llvm::Value& pointer) const {
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&pointer))
    return isCopiedFromHost(*variable) ? originTarget(variablesOrigin, Offsets::anywhere()) : localTarget(*variable);
  if (llvm::isa<llvm::ConstantData, llvm::Function>(pointer)) return {};
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(&pointer)) {
    if (llvm::isa<llvm::ConstantExpr>(constant) && !llvm::isa<llvm::GEPOperator>(constant)) return unknownPointsTo();
    PointsToSet all;
    for (llvm::Value* part : constant->operand_values()) all.add(of(*part));
    return all;
  }
  const auto known = targets_.find(&pointer);
  return known == targets_.end() ? PointsToSet() : known->second;
}

void PointsTo::visit(llvm::Instruction& instruction) {
  for (const MemoryAccess& access : memoryAccessesOf(instruction))
    if (access.isWrite) visitWrite(instruction, *access.pointer);
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) visitCall(*call);
  const auto* end = llvm::dyn_cast<llvm::ReturnInst>(&instruction);
  if (end && end->getReturnValue()) widen(targets_[end->getFunction()], of(*end->getReturnValue()));
  if (carriesPointers(instruction.getType())) widen(targets_[&instruction], resultOf(instruction));
}

void PointsTo::visitCall(llvm::CallBase& call) {
  if (!functions_.contains(call.getCalledFunction())) return;
  for (llvm::Argument& parameter : call.getCalledFunction()->args()) {
    if (!carriesPointers(parameter.getType())) continue;
    const PointsToSet given = of(*call.getArgOperand(parameter.getArgNo()));
    widen(targets_[&parameter], parameter.hasByValAttr() ? localTarget(parameter) : given);
    if (!parameter.hasByValAttr()) continue;
    widen(contents_[&parameter],
          beneath(given, call.getDataLayout().getTypeAllocSize(parameter.getParamByValType()), false));
    if (holdsNumbers(given)) markHoldsNumbers(localTarget(parameter));
  }
}

/// Tracks only the pointers that are stored in locals. For the host's objects, each launch checks whether a write could
/// change a pointer that the kernel follows.
void PointsTo::visitWrite(llvm::Instruction& instruction, llvm::Value& destination) {
  const PointsToSet written = of(destination);
  areWritesKnown_ = areWritesKnown_ && !written.isUnknown;
  if (written.locals.empty() || llvm::isa<llvm::MemSetInst>(instruction)) return;
  PointsToSet stored = unknownPointsTo();
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    llvm::Value& value = *store->getValueOperand();
    const bool isNarrowNumber = isTypedAccess(*store) && !value.getType()->isIntegerTy(64);
    if (llvm::isa<llvm::ConstantData>(value)) return;
    if (isNarrowNumber) return markHoldsNumbers(written);
    if (value.getType()->isPointerTy()) stored = of(value);
  } else if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
    const PointsToSet source = of(*copy->getRawSource());
    stored = beneath(source, memoryAccessesOf(*copy).back().size, false);
    // Assigning a whole class keeps integers as integers. Any other copy may assemble a pointer from them.
    if (holdsNumbers(source) && copy->hasMetadata(llvm::LLVMContext::MD_tbaa_struct))
      markHoldsNumbers(written);
    else if (holdsNumbers(source))
      stored.isUnknown = true;
  } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
             call && isAllocator(*call->getCalledFunction())) {
    return;
  }
  for (llvm::Value* local : written.locals) widen(contents_[local], local == &anyLocal() ? unknownPointsTo() : stored);
}

bool PointsTo::holdsNumbers(const PointsToSet& address) const {
  return llvm::any_of(address.locals, [&](const llvm::Value* local) { return numberHolders_.contains(local); });
}

void PointsTo::markHoldsNumbers(const PointsToSet& address) {
  for (const llvm::Value* local : address.locals) hasChanged_ |= numberHolders_.insert(local).second;
}

PointsToSet PointsTo::resultOf(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AllocaInst>(instruction)) return localTarget(instruction);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return loaded(*load);
  if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    PointsToSet moved = of(*step->getPointerOperand());
    const Offsets distance =
        !inBoundsIndexing_.contains(step) || mayReachEnd(*step) ? Offsets::anywhere() : distanceOf(*step);
    for (auto& [origin, offsets] : moved.origins)
      offsets = offsets.isBounded && distance.isBounded
                    ? Offsets{offsets.low + distance.low, offsets.high + distance.high}
                    : Offsets::anywhere();
    moved.isUnknown |= llvm::isa<llvm::ConstantPointerNull>(step->getPointerOperand());
    return moved;
  }
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    llvm::Function& callee = *call->getCalledFunction();
    if (functions_.contains(&callee)) return targets_[&callee];
    if (callee.getName() == "arg.self") return originTarget(selfOrigin, {});
    if (callee.getName().starts_with(argumentPrefix)) return localTarget(callee);
    return isAllocator(callee) ? localTarget(*call) : unknownPointsTo();
  }
  const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
  if (!part && !llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst, llvm::InsertValueInst>(instruction))
    return unknownPointsTo();
  PointsToSet all;
  for (llvm::Value* operand : instruction.operand_values())
    if (carriesPointers(operand->getType())) all.add(of(*operand));
  return all;
}

PointsToSet PointsTo::loaded(llvm::LoadInst& load) {
  if (clang_names::isVtableLoad(load)) return localTarget(load);
  const PointsToSet address = of(*load.getPointerOperand());
  const std::uint64_t size = load.getDataLayout().getTypeStoreSize(load.getType());
  const llvm::SmallVector<format::Place, 2> places = address.places(size);
  const bool isOneWord =
      places.size() == 1 && places[0].size == sizeof(void*) && address.locals.empty() && !address.isUnknown;
  if (isOneWord && !widenedLoads_.contains(&load)) {
    exactLoads_.insert(&load);
    return originTarget(intern({Origin::Kind::Pointee, places[0]}, isTypedAccess(load)), {});
  }
  if (exactLoads_.contains(&load)) needsRestart_ |= widenedLoads_.insert(&load).second;
  PointsToSet found = beneath(address, size, isTypedAccess(load));
  found.isUnknown |= !isTypedAccess(load) && holdsNumbers(address);
  if (!load.hasMetadata(staysMetadata)) return found;
  found.origins.clear();
  if (std::exchange(found.isUnknown, false)) found.locals.insert(&anyLocal());
  return found;
}

PointsToSet PointsTo::beneath(const PointsToSet& address, std::uint64_t size, bool isTyped) {
  PointsToSet found{.origins = {}, .locals = {}, .isUnknown = address.isUnknown};
  for (llvm::Value* local : address.locals) found.add(contentsOf(*local));
  for (const format::Place& place : address.places(size)) {
    Entry& holder = entries_[place.origin];
    if (holder.origin.kind == Origin::Kind::Beneath) {
      holder.leadsToItself = true;
      holder.isTyped &= isTyped;
      found.add(originTarget(place.origin, Offsets::anywhere()));
    } else {
      found.add(originTarget(intern({Origin::Kind::Beneath, place}, isTyped), Offsets::anywhere()));
    }
  }
  return found;
}

PointsToSet PointsTo::contentsOf(llvm::Value& local) const {
  if (llvm::isa<llvm::LoadInst>(local)) return localTarget(local);  // A vtable leads only to other constants.
  if (&local == &anyLocal()) return unknownPointsTo();
  const auto stored = contents_.find(&local);
  PointsToSet contents = stored == contents_.end() ? PointsToSet() : stored->second;
  const bool isWrittenUnseen = contents_.contains(&anyLocal()) || numberHolders_.contains(&anyLocal());
  contents.isUnknown |= isWrittenUnseen && llvm::isa<llvm::Instruction, llvm::Argument>(local);
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&local))
    contents.add(variable->hasInitializer() && !variable->isThreadLocal() ? of(*variable->getInitializer())
                                                                          : unknownPointsTo());
  return contents;
}

std::uint32_t PointsTo::intern(const format::Origin& origin, bool isTyped) {
  const auto [known, isNew] = indices_.try_emplace(origin, entries_.size());
  if (isNew) entries_.push_back({.origin = origin});
  entries_[known->second].isTyped &= isTyped;
  return known->second;
}

}  // namespace rhizome::translator
