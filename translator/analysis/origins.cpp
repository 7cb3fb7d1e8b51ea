// A fixed point over all functions at once, which tells neither callers nor moments apart.
#include "translator/analysis/origins.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "translator/analysis/member_indices.hpp"
#include "translator/analysis/touches.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

using format::Origin;

constexpr std::uint32_t selfOrigin = 0;
constexpr std::uint32_t variablesOrigin = 1;

Targets unknownTargets() { return {.origins = {}, .locals = {}, .isUnknown = true}; }
Targets originTarget(std::uint32_t origin, Offsets offsets) { return {.origins = {{origin, offsets}}, .locals = {}}; }

Targets localTarget(llvm::Value& local) {
  Targets targets;
  targets.locals.insert(&local);
  return targets;
}

bool carriesPointers(const llvm::Type* type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), carriesPointers);
}

/// Takes each index to be within its array. One of a single element may stand for a longer one.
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

/// The end of an array is one place further than its last element, and `end[-1]` comes back from there.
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

bool Targets::add(const Targets& more) {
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

llvm::SmallVector<format::Place, 2> Targets::places(std::uint64_t size) const {
  llvm::SmallVector<format::Place, 2> found;
  for (const auto& [origin, offsets] : origins)
    found.push_back(offsets.isBounded && size != 0
                        ? format::Place{origin, offsets.low, offsets.high - offsets.low + size}
                        : format::Place{origin, 0, 0});
  return found;
}

Origins::Origins(llvm::Function& kernel, Effort effort)
    : functions_(functionsCalledFrom(kernel)), boundedSteps_(findBoundedSteps(functions_)) {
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

void Origins::restart() {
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
    for (const llvm::Argument& parameter : function->args()) targets_[&parameter] = unknownTargets();
  }
}

Targets Origins::of(llvm::Value& pointer) const {
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&pointer))
    return travels(*variable) ? originTarget(variablesOrigin, Offsets::anywhere()) : localTarget(*variable);
  if (llvm::isa<llvm::ConstantData, llvm::Function>(pointer)) return {};
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(&pointer)) {
    if (llvm::isa<llvm::ConstantExpr>(constant) && !llvm::isa<llvm::GEPOperator>(constant)) return unknownTargets();
    Targets all;
    for (llvm::Value* part : constant->operand_values()) all.add(of(*part));
    return all;
  }
  const auto known = targets_.find(&pointer);
  return known == targets_.end() ? Targets() : known->second;
}

void Origins::visit(llvm::Instruction& instruction) {
  for (const Touch& touch : touchesOf(instruction))
    if (touch.isWrite) visitWrite(instruction, *touch.pointer);
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) visitCall(*call);
  const auto* end = llvm::dyn_cast<llvm::ReturnInst>(&instruction);
  if (end && end->getReturnValue()) widen(targets_[end->getFunction()], of(*end->getReturnValue()));
  if (carriesPointers(instruction.getType())) widen(targets_[&instruction], resultOf(instruction));
}

void Origins::visitCall(llvm::CallBase& call) {
  if (!functions_.contains(call.getCalledFunction())) return;
  for (llvm::Argument& parameter : call.getCalledFunction()->args()) {
    if (!carriesPointers(parameter.getType())) continue;
    const Targets given = of(*call.getArgOperand(parameter.getArgNo()));
    widen(targets_[&parameter], parameter.hasByValAttr() ? localTarget(parameter) : given);
    if (!parameter.hasByValAttr()) continue;
    widen(contents_[&parameter],
          beneath(given, call.getDataLayout().getTypeAllocSize(parameter.getParamByValType()), false));
    if (holdsNumbers(given)) noteNumbers(localTarget(parameter));
  }
}

/// What goes into the host's objects needs no following: a launch sees for itself if a write meets a followed pointer.
void Origins::visitWrite(llvm::Instruction& instruction, llvm::Value& destination) {
  const Targets written = of(destination);
  areWritesKnown_ = areWritesKnown_ && !written.isUnknown;
  if (written.locals.empty() || llvm::isa<llvm::MemSetInst>(instruction)) return;
  Targets stored = unknownTargets();
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    llvm::Value& value = *store->getValueOperand();
    const bool isNarrowNumber = isTypedAccess(*store) && !value.getType()->isIntegerTy(64);
    if (llvm::isa<llvm::ConstantData>(value)) return;
    if (isNarrowNumber) return noteNumbers(written);
    if (value.getType()->isPointerTy()) stored = of(value);
  } else if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
    const Targets source = of(*copy->getRawSource());
    stored = beneath(source, touchesOf(*copy).back().size, false);
    // The assignment of a class keeps numbers as such. Any other copy may put a pointer together from them.
    if (holdsNumbers(source) && copy->hasMetadata(llvm::LLVMContext::MD_tbaa_struct))
      noteNumbers(written);
    else if (holdsNumbers(source))
      stored.isUnknown = true;
  } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
             call && isAllocator(*call->getCalledFunction())) {
    return;
  }
  for (llvm::Value* local : written.locals) widen(contents_[local], stored);
}

bool Origins::holdsNumbers(const Targets& address) const {
  return llvm::any_of(address.locals, [&](const llvm::Value* local) { return numberHolders_.contains(local); });
}

void Origins::noteNumbers(const Targets& address) {
  for (const llvm::Value* local : address.locals) hasChanged_ |= numberHolders_.insert(local).second;
}

Targets Origins::resultOf(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AllocaInst>(instruction)) return localTarget(instruction);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return loaded(*load);
  if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    Targets moved = of(*step->getPointerOperand());
    const Offsets distance =
        !boundedSteps_.contains(step) || mayReachEnd(*step) ? Offsets::anywhere() : distanceOf(*step);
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
    return isAllocator(callee) ? localTarget(*call) : unknownTargets();
  }
  const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
  if (!part && !llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst, llvm::InsertValueInst>(instruction))
    return unknownTargets();
  Targets all;
  for (llvm::Value* operand : instruction.operand_values())
    if (carriesPointers(operand->getType())) all.add(of(*operand));
  return all;
}

Targets Origins::loaded(llvm::LoadInst& load) {
  if (isVtableLoad(load)) return localTarget(load);
  const Targets address = of(*load.getPointerOperand());
  const std::uint64_t size = load.getDataLayout().getTypeStoreSize(load.getType());
  const llvm::SmallVector<format::Place, 2> places = address.places(size);
  const bool isOneWord =
      places.size() == 1 && places[0].size == sizeof(void*) && address.locals.empty() && !address.isUnknown;
  if (isOneWord && !roamingLoads_.contains(&load)) {
    exactLoads_.insert(&load);
    return originTarget(intern({Origin::Kind::Pointee, places[0]}, isTypedAccess(load)), {});
  }
  if (exactLoads_.contains(&load)) needsRestart_ |= roamingLoads_.insert(&load).second;
  Targets found = beneath(address, size, isTypedAccess(load));
  found.isUnknown |= !isTypedAccess(load) && holdsNumbers(address);
  return found;
}

Targets Origins::beneath(const Targets& address, std::uint64_t size, bool isTyped) {
  Targets found{.origins = {}, .locals = {}, .isUnknown = address.isUnknown};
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

Targets Origins::contentsOf(llvm::Value& local) const {
  if (llvm::isa<llvm::LoadInst>(local)) return localTarget(local);  // A vtable leads only to other constants.
  const auto stored = contents_.find(&local);
  Targets contents = stored == contents_.end() ? Targets() : stored->second;
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&local))
    contents.add(variable->hasInitializer() && !variable->isThreadLocal() ? of(*variable->getInitializer())
                                                                          : unknownTargets());
  return contents;
}

std::uint32_t Origins::intern(const format::Origin& origin, bool isTyped) {
  const auto [known, isNew] = indices_.try_emplace(origin, entries_.size());
  if (isNew) entries_.push_back({.origin = origin});
  entries_[known->second].isTyped &= isTyped;
  return known->second;
}

}  // namespace rhizome::translator
