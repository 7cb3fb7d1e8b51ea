// Copy-in, copy-out: the callee works on a local of its own, which SROA then turns into registers. LLVM's argument
// promotion handles neither results nor objects that are written.
#include "translator/transforms/memory/small_objects.hpp"

#include <llvm/Analysis/CaptureTracking.h>

#include <deque>

#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/memory/recursion.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint64_t largestObject = 64;

struct ObjectPart {
  llvm::Type* type;
  std::uint64_t offset;
};

struct SmallObject {
  std::uint64_t size;
  llvm::Align alignment;
  llvm::SmallVector<ObjectPart> parts;
  bool isReturned;
};

using SmallObjects = llvm::MapVector<llvm::Argument*, SmallObject>;

/// Covers every byte, since what is padding in one member of a union may not be in another. Follows the types with
/// which `function` uses the object, so that a pointer stays a pointer.
llvm::SmallVector<ObjectPart> partsOf(llvm::Argument& object, std::uint64_t size) {
  const llvm::DataLayout& layout = object.getParent()->getDataLayout();
  std::map<std::uint64_t, llvm::Type*> used;
  for (llvm::Instruction& access : llvm::instructions(*object.getParent())) {
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    const std::optional<std::int64_t> offset = address ? address->getPointerOffsetFrom(&object, layout) : std::nullopt;
    llvm::Type* type = offset ? llvm::getLoadStoreType(&access) : nullptr;
    if (type && (type->isPointerTy() || type->isDoubleTy() || type->isFloatTy() || type->isIntegerTy(64)))
      used.emplace(*offset, type);
  }
  llvm::SmallVector<ObjectPart> parts;
  for (std::uint64_t offset = 0; offset < size; offset += layout.getTypeStoreSize(parts.back().type)) {
    llvm::Type* type = used.contains(offset) ? used.at(offset) : llvm::Type::getInt32Ty(object.getContext());
    if (offset + layout.getTypeStoreSize(type) > size) type = llvm::Type::getInt8Ty(object.getContext());
    parts.push_back({type, offset});
  }
  return parts;
}

std::optional<SmallObject> describeObject(llvm::Argument& parameter) {
  if (!parameter.getType()->isPointerTy()) return std::nullopt;
  llvm::Type* type = parameter.getPointeeInMemoryValueType();
  const std::uint64_t size = type ? parameter.getParent()->getDataLayout().getTypeAllocSize(type).getFixedValue()
                                  : parameter.getDereferenceableBytes();
  if (size == 0 || size > largestObject) return std::nullopt;
  return SmallObject{size, parameter.getParamAlign().valueOrOne(), partsOf(parameter, size),
                     !parameter.hasByValAttr() && !parameter.onlyReadsMemory()};
}

/// Whether `pointer`, at `offset` in an object of `size`, is only used within it, or handed whole to one of `objects`.
bool isUsedInPlace(llvm::Value& pointer, std::uint64_t offset, std::uint64_t size, const SmallObjects& objects) {
  const auto fits = [&](std::uint64_t bytes) { return offset <= size && bytes <= size - offset; };
  return llvm::all_of(pointer.uses(), [&](const llvm::Use& use) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const llvm::DataLayout& layout = user->getDataLayout();
    if (user->isAtomic() || user->isVolatile()) return false;
    if (llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1))
      return fits(layout.getTypeStoreSize(llvm::getLoadStoreType(user)));
    if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      llvm::APInt distance(64, 0);
      return step->accumulateConstantOffset(layout, distance) &&
             isUsedInPlace(*user, offset + distance.getZExtValue(), size, objects);
    }
    if (const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(user)) {
      const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bulk->getLength());
      return length && fits(length->getZExtValue());
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (!call || call->getCalledFunction()->isDeclaration()) return false;
    const auto passed = objects.find(call->getCalledFunction()->getArg(use.getOperandNo()));
    return passed != objects.end() && fits(passed->second.size);
  });
}

/// Whether nothing but `parameter` reaches its object during `call`, or nothing writes it.
bool hasOnlyAccess(llvm::Argument& parameter, llvm::CallBase& call, const SmallObjects& objects) {
  if (parameter.hasByValAttr() || (parameter.hasStructRetAttr() && parameter.hasNoAliasAttr())) return true;
  llvm::Value* object = call.getArgOperand(parameter.getArgNo())->stripInBoundsConstantOffsets();
  auto* given = llvm::dyn_cast<llvm::Argument>(object);
  const bool isOwn = given ? objects.contains(given)
                           : llvm::isa<llvm::AllocaInst>(object) && !llvm::PointerMayBeCaptured(object, true, true);
  return isOwn && llvm::all_of(call.args(), [&](const llvm::Use& other) {
           const unsigned index = other.getOperandNo();
           if (index == parameter.getArgNo() || !other->getType()->isPointerTy()) return true;
           llvm::SmallVector<const llvm::Value*> sources;
           llvm::getUnderlyingObjects(other, sources, nullptr, 0);
           return !llvm::is_contained(sources, object) || (parameter.onlyReadsMemory() && call.onlyReadsMemory(index));
         });
}

SmallObjects findSmallObjects(const Cycle& cycle) {
  SmallObjects objects;
  for (llvm::Function* function : cycle) {
    // An exception would skip the copy back.
    if (!function->hasLocalLinkage() || function->hasAddressTaken() ||
        !llvm::all_of(callsOf(function), llvm::IsaPred<llvm::CallInst>))
      continue;
    for (llvm::Argument& parameter : function->args())
      if (std::optional<SmallObject> object = describeObject(parameter)) objects.insert({&parameter, *object});
  }
  const auto isUnsuitable = [&](const SmallObjects::value_type& entry) {
    llvm::Argument& parameter = *entry.first;
    return !isUsedInPlace(parameter, 0, entry.second.size, objects) ||
           !llvm::all_of(callsOf(parameter.getParent()),
                         [&](llvm::CallBase* call) { return hasOnlyAccess(parameter, *call, objects); });
  };
  for (auto* bad = llvm::find_if(objects, isUnsuitable); bad != objects.end();
       bad = llvm::find_if(objects, isUnsuitable))
    objects.erase(bad);
  return objects;
}

void loadParts(llvm::IRBuilder<>& builder, llvm::Value* address, const SmallObject& object,
               llvm::SmallVectorImpl<llvm::Value*>& values) {
  for (const auto& [type, offset] : object.parts)
    values.push_back(builder.CreateAlignedLoad(type, builder.CreateInBoundsPtrAdd(address, builder.getInt64(offset)),
                                               llvm::commonAlignment(object.alignment, offset)));
}

void storeParts(llvm::IRBuilder<>& builder, llvm::Value* address, const SmallObject& object,
                llvm::function_ref<llvm::Value*()> nextValue) {
  for (const ObjectPart& part : object.parts)
    builder.CreateAlignedStore(nextValue(), builder.CreateInBoundsPtrAdd(address, builder.getInt64(part.offset)),
                               llvm::commonAlignment(object.alignment, part.offset));
}

/// Replaces one function with another, which takes the parts of its objects, and returns those that may have changed
/// after its own result.
class SignatureRewriter {
 public:
  SignatureRewriter(llvm::Function& function, const SmallObjects& objects)
      : old_(function), builder_(function.getContext()) {
    llvm::SmallVector<llvm::Type*> parameters;
    if (!function.getReturnType()->isVoidTy()) results_.push_back(function.getReturnType());
    for (llvm::Argument& parameter : function.args()) {
      const auto found = objects.find(&parameter);
      const SmallObject* object = objects_.emplace_back(found == objects.end() ? nullptr : &found->second);
      if (!object) {
        parameters.push_back(parameter.getType());
        continue;
      }
      for (const ObjectPart& part : object->parts) {
        parameters.push_back(part.type);
        if (object->isReturned) results_.push_back(part.type);
      }
    }
    llvm::Type* result = results_.size() > 1 ? llvm::StructType::get(function.getContext(), results_)
                         : results_.empty()  ? builder_.getVoidTy()
                                             : results_.front();
    new_ = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false), function.getLinkage(), "",
                                  function.getParent());
  }

  /// Adds the functions that it changes to `changed`.
  void run(FunctionSet& changed) {
    new_->takeName(&old_);
    new_->copyMetadata(&old_, 0);
    new_->setAttributes(attributesAfter(old_.getAttributes()));
    if (old_.hasPersonalityFn()) new_->setPersonalityFn(old_.getPersonalityFn());
    moveBody();
    for (llvm::CallBase* call : callsOf(&old_)) {
      changed.insert(call->getFunction());
      rewriteCall(*call);
    }
    changed.remove(&old_);
    changed.insert(new_);
    old_.eraseFromParent();
  }

 private:
  llvm::AttributeList attributesAfter(const llvm::AttributeList& before) {
    llvm::SmallVector<llvm::AttributeSet> parameters;
    for (const auto& [index, object] : llvm::enumerate(objects_)) {
      llvm::AttributeSet kept = before.getParamAttrs(index);
      for (const auto kind : {llvm::Attribute::Returned, llvm::Attribute::StructRet})
        kept = kept.removeAttribute(old_.getContext(), kind);
      parameters.append(object ? object->parts.size() : 1, object ? llvm::AttributeSet() : kept);
    }
    return llvm::AttributeList::get(old_.getContext(), before.getFnAttrs(), {}, parameters);
  }

  void moveBody() {
    new_->splice(new_->begin(), &old_);
    builder_.SetInsertPoint(&new_->getEntryBlock().front());
    llvm::Argument* next = new_->arg_begin();
    llvm::SmallVector<std::pair<llvm::Value*, const SmallObject*>> returned;
    for (const auto& [parameter, object] : llvm::zip(old_.args(), objects_)) {
      llvm::Value* replacement = next;
      if (object) {
        llvm::AllocaInst* copy = builder_.CreateAlloca(llvm::ArrayType::get(builder_.getInt8Ty(), object->size));
        copy->setAlignment(llvm::Align(largestObject));  // Whatever its accesses may count on.
        storeParts(builder_, copy, *object, [&] { return next++; });
        if (object->isReturned) returned.emplace_back(copy, object);
        replacement = copy;
      } else {
        ++next;
      }
      replacement->takeName(&parameter);
      parameter.replaceAllUsesWith(replacement);
    }
    // A call that is marked `tail` does not use the caller's locals.
    for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(*new_)) call->setTailCall(false);
    if (returned.empty()) return;
    for (llvm::ReturnInst* exit : instructionsIn<llvm::ReturnInst>(*new_)) {
      builder_.SetInsertPoint(exit);
      llvm::SmallVector<llvm::Value*> values(exit->operand_values());
      for (const auto& [copy, object] : returned) loadParts(builder_, copy, *object, values);
      if (values.size() == 1)
        builder_.CreateRet(values.front());
      else
        builder_.CreateAggregateRet(values.data(), values.size());
      exit->eraseFromParent();
    }
  }

  void rewriteCall(llvm::CallBase& call) {
    builder_.SetInsertPoint(&call);
    llvm::SmallVector<llvm::Value*> arguments;
    for (const auto& [argument, object] : llvm::zip(call.args(), objects_)) {
      if (object)
        loadParts(builder_, argument, *object, arguments);
      else
        arguments.push_back(argument);
    }
    llvm::CallInst* result = builder_.CreateCall(new_, arguments);
    result->setAttributes(attributesAfter(call.getAttributes()));
    unsigned next = 0;
    const auto nextResult = [&] { return results_.size() == 1 ? result : builder_.CreateExtractValue(result, next++); };
    if (!call.getType()->isVoidTy()) call.replaceAllUsesWith(nextResult());
    for (const auto& [argument, object] : llvm::zip(call.args(), objects_))
      if (object && object->isReturned) storeParts(builder_, argument, *object, nextResult);
    call.eraseFromParent();
  }

  llvm::Function& old_;
  llvm::Function* new_ = nullptr;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<const SmallObject*> objects_;  ///< For each parameter; null if it stays as it is.
  llvm::SmallVector<llvm::Type*> results_;
};

}  // namespace

void passSmallObjectsByValue(llvm::Module& module) {
  FunctionSet changed;
  for (const Cycle& cycle : recursiveCycles(module)) {
    const SmallObjects objects = findSmallObjects(cycle);
    FunctionSet takers;
    for (llvm::Argument* parameter : llvm::make_first_range(objects)) takers.insert(parameter->getParent());
    // All are planned first, since a new parameter may get the address of one that is gone.
    std::deque<SignatureRewriter> rewriters;
    for (llvm::Function* function : takers) rewriters.emplace_back(*function, objects);
    for (SignatureRewriter& rewriter : rewriters) rewriter.run(changed);
  }
  for (llvm::Function* function : changed)
    runLlvmPasses(*function, "sroa<modify-cfg>,instcombine<no-verify-fixpoint>,simplifycfg");
}

}  // namespace rhizome::translator
