// An inclusion-based points-to analysis, insensitive to flow and context. Fields are told apart by Clang's alias tags.
#include "translator/analysis/item_escape.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>

#include "translator/analysis/allocator_calls.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral shortTextMetadata = "rhizome.text";

/// All memory that is neither a local nor a block of this kernel.
constexpr unsigned outsideObject = 0;

llvm::SparseBitVector<> outsideTargets() {
  llvm::SparseBitVector<> targets;
  targets.set(outsideObject);
  return targets;
}

bool isText(unsigned target) { return target % 2 != 0; }

/// Nothing is stored through a function's id or a vtable, nor does either lead to anything that is.
bool isCode(const llvm::Constant& constant) {
  const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant);
  if (expression && expression->getOpcode() == llvm::Instruction::IntToPtr)
    return llvm::isa<llvm::ConstantInt>(expression->getOperand(0));
  return constant.getType()->isPointerTy() && llvm::getUnderlyingObject(&constant)->getName().starts_with("_ZTV");
}

/// A word that is read by itself, and not as a member, may be a pointer that was cast.
llvm::MDNode* tagOfLoad(const llvm::LoadInst& load) {
  llvm::MDNode* tag = load.getMetadata(llvm::LLVMContext::MD_tbaa);
  return tag && load.getType()->isIntegerTy(64) && tag->getOperand(0) == tag->getOperand(1) ? nullptr : tag;
}

/// Clang tags the store of `(isLeft ? node->left : node->right) = child` as one of any type.
llvm::MDNode* tagOfStore(const llvm::StoreInst& store) {
  llvm::MDNode* tag = store.getMetadata(llvm::LLVMContext::MD_tbaa);
  const bool isChosenPointer = store.getValueOperand()->getType()->isPointerTy() &&
                               llvm::isa<llvm::PHINode, llvm::SelectInst>(store.getPointerOperand());
  return tag && isChosenPointer ? clang_names::asPointerTag(*tag) : tag;
}

}  // namespace

void markShortStringTexts(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!libstdcxx::isStringMethod(function.getName())) continue;
    for (llvm::GetElementPtrInst* step : instructionsIn<llvm::GetElementPtrInst>(function)) {
      const auto* owner = llvm::dyn_cast<llvm::StructType>(step->getSourceElementType());
      if (owner && owner->getNumElements() == libstdcxx::shortTextMember + 1 && step->getNumIndices() == 2 &&
          llvm::PatternMatch::match(step->getOperand(2), llvm::PatternMatch::m_SpecificInt(libstdcxx::shortTextMember)))
        step->setMetadata(shortTextMetadata, llvm::MDNode::get(module.getContext(), {}));
    }
  }
}

ItemEscape::ItemEscape(llvm::Module& module) : shared_(outsideTargets()) {
  std::vector<llvm::Instruction*> instructions;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || allocatorEntryOf(function)) continue;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function))
      llvm::append_range(instructions, llvm::make_pointer_range(*block));
    if (!function.hasLocalLinkage())
      for (const llvm::Argument& parameter : function.args()) targets_[&parameter] = outsideTargets();
  }
  while (std::exchange(hasChanged_, false)) {
    for (llvm::Instruction* instruction : instructions) visit(*instruction);
    for (const auto& [object, contents] : contents_)
      if (shared_.test(object))
        for (const auto& [tag, held] : contents) escape(held);
  }
}

bool ItemEscape::mayStay(const llvm::Value& pointer) const { return !shared_.contains(of(pointer)); }

bool ItemEscape::mayBeShared(const llvm::Value& pointer) const { return shared_.intersects(of(pointer)); }

ItemEscape::Targets ItemEscape::of(const llvm::Value& value) const {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
  if (!constant) return targets_.lookup(&value);
  return llvm::isa<llvm::ConstantData, llvm::Function>(constant) || isCode(*constant) ? Targets() : outsideTargets();
}

void ItemEscape::visit(llvm::Instruction& instruction) {
  const Targets result = resultOf(instruction);
  const bool isReturn = llvm::isa<llvm::ReturnInst>(instruction);
  const llvm::Value* holder = isReturn ? instruction.getFunction() : static_cast<llvm::Value*>(&instruction);
  if (!result.empty()) hasChanged_ |= targets_[holder] |= result;
  if (isReturn && !instruction.getFunction()->hasLocalLinkage()) escape(result);
}

/// Carries out the instruction's effects on memory too.
ItemEscape::Targets ItemEscape::resultOf(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AllocaInst>(instruction)) return objectOf(instruction);
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return resultOfCall(*call);
  if (auto* read = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return load(of(*read->getPointerOperand()), tagOfLoad(*read));
  if (auto* write = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    storeValue(*write->getPointerOperand(), tagOfStore(*write), *write->getValueOperand());
    return {};
  }
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    storeValue(*instruction.getOperand(0), nullptr, *instruction.getOperand(instruction.getNumOperands() - 1));
    return load(of(*instruction.getOperand(0)), nullptr);
  }
  if (llvm::isa<llvm::CmpInst>(instruction) || clang_names::isPointerSubtraction(instruction)) return {};

  Targets result;
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  if (step && step->hasMetadata(shortTextMetadata)) {
    for (const unsigned target : of(*step->getPointerOperand()))
      result.set(target == outsideObject ? target : target | 1);
    return result;
  }
  if (step && !llvm::isa<llvm::ConstantPointerNull>(step->getPointerOperand())) return of(*step->getPointerOperand());
  for (const llvm::Value* operand : instruction.operand_values()) result |= of(*operand);
  if (step || llvm::isa<llvm::IntToPtrInst, llvm::LandingPadInst>(instruction)) result.set(outsideObject);
  return result;
}

ItemEscape::Targets ItemEscape::resultOfCall(llvm::CallBase& call) {
  if (isCallOf(call, AllocatorEntry::Allocate)) return objectOf(call);
  if (isCallOf(call, AllocatorEntry::Release)) return {};
  if (const auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
    copy(*transfer);
    return {};
  }
  if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&call)) {
    storeValue(*fill->getRawDest(), nullptr, *fill->getValue());
    return {};
  }
  const llvm::Function* callee = call.getCalledFunction();
  if (callee && !callee->isDeclaration()) {
    for (const auto& [parameter, argument] : llvm::zip(callee->args(), call.args()))
      if (const Targets given = of(*argument); !given.empty()) hasChanged_ |= targets_[&parameter] |= given;
    return targets_.lookup(callee);
  }
  Targets given = outsideTargets();
  for (const llvm::Value* argument : call.args()) given |= of(*argument);
  const bool isPure = call.doesNotAccessMemory() || llvm::isAssumeLikeIntrinsic(&call);
  if (!isPure || !callee || !callee->isIntrinsic()) escape(given);
  return given;
}

ItemEscape::Targets ItemEscape::objectOf(const llvm::Value& site) {
  Targets targets;
  targets.set(objects_.try_emplace(&site, 2 * (objects_.size() + 1)).first->second);
  return targets;
}

ItemEscape::Targets ItemEscape::load(const Targets& address, llvm::MDNode* tag) {
  Targets found;
  for (const unsigned target : address) {
    // Whatever is stored in these escapes.
    if (isText(target) || shared_.test(target)) {
      found.set(outsideObject);
      continue;
    }
    for (const auto& [storedAs, held] : contents_[target])
      if (mayAlias(tag, storedAs)) found |= held;
  }
  return found;
}

void ItemEscape::store(const Targets& address, llvm::MDNode* tag, const Targets& value) {
  if (value.empty()) return;
  for (const unsigned target : address) {
    if (isText(target) || shared_.test(target))
      escape(value);
    else
      hasChanged_ |= contents_[target][tag] |= value;
  }
}

void ItemEscape::storeValue(const llvm::Value& pointer, llvm::MDNode* tag, const llvm::Value& value) {
  Targets stored = of(value);
  if (value.getType()->isPointerTy() || llvm::isa<llvm::ConstantData>(value)) return store(of(pointer), tag, stored);
  // Any number may be an address. One that is made from the item's may be read back under another type.
  store(of(pointer), tag, outsideTargets());
  stored.reset(outsideObject);
  store(of(pointer), nullptr, stored);
}

void ItemEscape::copy(const llvm::MemTransferInst& transfer) {
  const Targets from = of(*transfer.getRawSource());
  const Targets to = of(*transfer.getRawDest());
  const llvm::MDNode* fields = transfer.getMetadata(llvm::LLVMContext::MD_tbaa_struct);
  if (!fields) return store(to, nullptr, load(from, nullptr));
  // For each field of the class: its offset, its size and its tag.
  for (unsigned field = 2; field < fields->getNumOperands(); field += 3) {
    auto* tag = llvm::dyn_cast_or_null<llvm::MDNode>(fields->getOperand(field));
    store(to, tag, load(from, tag));
  }
}

void ItemEscape::escape(const Targets& targets) {
  for (const unsigned target : targets) {
    hasChanged_ |= shared_.test_and_set(target | 1);
    shared_.set(target & ~1U);
  }
}

bool ItemEscape::mayAlias(llvm::MDNode* first, llvm::MDNode* second) {
  if (!first || !second || first == second) return true;
  const auto [known, isNew] = aliases_.try_emplace({first, second});
  if (isNew) {
    const auto taggedWith = [](llvm::MDNode* tag) {
      llvm::MemoryLocation location;
      location.AATags.TBAA = tag;
      return location;
    };
    static const llvm::TargetLibraryInfoImpl library;
    const llvm::TargetLibraryInfo noFunctions(library);
    llvm::AAResults noOthers(noFunctions);
    llvm::SimpleAAQueryInfo query(noOthers);
    known->second = llvm::TypeBasedAAResult().alias(taggedWith(first), taggedWith(second), query, nullptr) !=
                    llvm::AliasResult::NoAlias;
  }
  return known->second;
}

}  // namespace rhizome::translator
