// Clang's type metadata narrows a virtual call to one vtable slot of one hierarchy. Its KCFI type ids narrow any other
// call to one C++ signature.
#include "translator/transforms/prepare/indirect_calls.hpp"

#include <llvm/Analysis/ConstantFolding.h>

#include "translator/analysis/vtables.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/support/spelling.hpp"
#include "translator/transforms/exceptions/type_infos.hpp"
#include "translator/transforms/prepare/host_only_code.hpp"

namespace rhizome::translator {
namespace {

std::optional<std::uint64_t> functionIdIn(llvm::Value* value) {
  namespace match = llvm::PatternMatch;
  std::uint64_t id = 0;
  if (value && match::match(value, match::m_IntToPtr(match::m_ConstantInt(id)))) return id;
  return std::nullopt;
}

bool isTypeTest(const llvm::CallBase& call) {
  return call.getIntrinsicID() == llvm::Intrinsic::type_test ||
         call.getIntrinsicID() == llvm::Intrinsic::public_type_test;
}

/// The class that Clang says `vtable` belongs to.
const llvm::Metadata* testedClass(const llvm::Value& vtable) {
  if (!llvm::isa<llvm::Instruction>(vtable)) return nullptr;
  for (const llvm::User* user : vtable.users())
    if (const auto* test = llvm::dyn_cast<llvm::CallBase>(user); test && isTypeTest(*test))
      return llvm::cast<llvm::MetadataAsValue>(test->getArgOperand(1))->getMetadata();
  return nullptr;
}

const llvm::Value* signatureOf(const llvm::Function& function) {
  const llvm::MDNode* signature = function.getMetadata(llvm::LLVMContext::MD_kcfi_type);
  return signature ? llvm::mdconst::extract<llvm::ConstantInt>(signature->getOperand(0)) : nullptr;
}

}  // namespace

Dispatchers::Dispatchers(llvm::Module& module, const FunctionIds& ids, FaultSites& faults)
    : module_(module), ids_(ids), faults_(faults) {
  for (llvm::GlobalVariable& variable : module.globals())
    if (isVtable(variable) && variable.hasInitializer()) vtables_.push_back(&variable);
  for (llvm::CallBase* call : exceptionMakers(module))
    if (const std::optional<std::uint64_t> id = functionIdIn(call->getArgOperand(2))) exceptionDestructors_.insert(*id);
}

void Dispatchers::lowerCalls(llvm::Function& function) {
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) {
    if (const std::optional<std::uint64_t> id = functionIdIn(call->getCalledOperand()); id && ids_.contains(*id))
      if (llvm::Function* known = ids_.at(*id).function; known->getFunctionType() == call->getFunctionType())
        call->setCalledFunction(known);
    if (llvm::isa<llvm::Function>(call->getCalledOperand()) || call->isInlineAsm()) continue;
    if (call->getFunctionType()->isVarArg()) continue;
    llvm::SmallVector<llvm::Value*> arguments(call->args());
    arguments.push_back(call->getCalledOperand());
    redirectCall(*call, dispatcherFor(*call), arguments);
  }
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) {
    if (isTypeTest(*call)) {
      call->replaceAllUsesWith(llvm::ConstantInt::getTrue(function.getContext()));
      call->eraseFromParent();
    } else if (call->getOperandBundle(llvm::LLVMContext::OB_kcfi) && call->getCalledFunction()) {
      redirectCall(*call, *call->getCalledFunction(), llvm::SmallVector<llvm::Value*>(call->args()));
    }
  }
}

bool Dispatchers::addTargetsTakenIn(const GlobalSet& code) {
  const auto isInCode = [&](llvm::Function* function) { return code.contains(function); };
  return addTargetsIf([&](const NumberedFunction& numbered) { return llvm::any_of(numbered.takers, isInCode); });
}

bool Dispatchers::addTargetsIf(llvm::function_ref<bool(const NumberedFunction&)> isWanted) {
  return 0 != std::erase_if(deferred_, [&](const std::pair<llvm::Function*, std::uint64_t>& target) {
           const bool isAdded = isWanted(ids_.at(target.second));
           if (isAdded) addTarget(*target.first, target.second);
           return isAdded;
         });
}

Dispatchers::Callee Dispatchers::identify(llvm::CallBase& call) {
  llvm::FunctionType* type = call.getFunctionType();
  if (call.getFunction()->getName() == "rhizome.destroyException") return {Callee::Kind::ExceptionDestructor, type};

  if (auto* entry = llvm::dyn_cast<llvm::LoadInst>(call.getCalledOperand())) {
    std::int64_t slot = 0;
    const llvm::Value* vtable =
        llvm::GetPointerBaseWithConstantOffset(entry->getPointerOperand(), slot, call.getDataLayout());
    if (const llvm::Metadata* owner = testedClass(*vtable)) return {Callee::Kind::Virtual, type, owner, slot};
  }
  const bool isMember = clang_names::isMemberFunctionChoice(*call.getCalledOperand());
  const std::optional<llvm::OperandBundleUse> signature = call.getOperandBundle(llvm::LLVMContext::OB_kcfi);
  return {isMember ? Callee::Kind::MemberPointer : Callee::Kind::Pointer, type,
          signature ? signature->Inputs.front().get() : nullptr};
}

std::set<std::uint64_t> Dispatchers::targetsOf(const Callee& callee) const {
  if (callee.kind == Callee::Kind::ExceptionDestructor) return exceptionDestructors_;
  if (callee.kind == Callee::Kind::Virtual)
    return slotContents([&](const llvm::Metadata* owner) { return owner == callee.staticType; }, callee.slot);

  std::set<std::uint64_t> targets;
  // Clang's type metadata also lists each vtable slot that a pointer to a member function could select.
  if (callee.kind == Callee::Kind::MemberPointer) targets = slotContents([](const llvm::Metadata*) { return true; }, 0);
  for (const auto& [id, numbered] : ids_)
    if (numbered.isPointedTo) targets.insert(id);
  std::erase_if(targets, [&](std::uint64_t id) {
    const llvm::Function& function = *ids_.at(id).function;
    // No function pointer can hold a destructor, although Clang passes them to `__cxa_throw` and `__cxa_atexit`.
    if (isConstructorOrDestructor(function.getName())) return true;
    const llvm::Value* signature = signatureOf(function);
    return signature && callee.staticType && signature != callee.staticType;
  });
  return targets;
}

std::set<std::uint64_t> Dispatchers::slotContents(llvm::function_ref<bool(const llvm::Metadata*)> isWanted,
                                                  std::int64_t slot) const {
  std::set<std::uint64_t> contents;
  for (llvm::GlobalVariable* vtable : vtables_) {
    llvm::SmallVector<llvm::MDNode*> owners;
    vtable->getMetadata(llvm::LLVMContext::MD_type, owners);
    for (const llvm::MDNode* owner : owners) {
      if (!isWanted(owner->getOperand(1))) continue;
      const llvm::APInt offset = llvm::mdconst::extract<llvm::ConstantInt>(owner->getOperand(0))->getValue() + slot;
      llvm::Constant* entry =
          llvm::ConstantFoldLoadFromConst(vtable->getInitializer(), llvm::PointerType::getUnqual(module_.getContext()),
                                          offset, module_.getDataLayout());
      if (const std::optional<std::uint64_t> id = functionIdIn(entry); id && ids_.contains(*id)) contents.insert(*id);
    }
  }
  return contents;
}

llvm::Function& Dispatchers::dispatcherFor(llvm::CallBase& call) {
  const Callee callee = identify(call);
  llvm::Function*& dispatcher = dispatchers_[callee];
  if (dispatcher) return *dispatcher;

  llvm::LLVMContext& context = module_.getContext();
  llvm::SmallVector<llvm::Type*> parameters(callee.type->params());
  parameters.push_back(llvm::PointerType::getUnqual(context));
  dispatcher = llvm::Function::Create(llvm::FunctionType::get(callee.type->getReturnType(), parameters, false),
                                      llvm::GlobalValue::InternalLinkage, "dispatch", module_);
  dispatcher->addFnAttr(libraryAttribute);
  dispatcher->addFnAttr(dispatcherAttribute);
  for (unsigned index = 0; index < call.arg_size(); ++index)
    if (call.isByValArgument(index))
      dispatcher->addParamAttrs(index, llvm::AttrBuilder(context, call.getAttributes().getParamAttrs(index)));

  llvm::Argument* target = dispatcher->getArg(call.arg_size());
  target->setName("target");
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", dispatcher));
  auto* unknown = llvm::BasicBlock::Create(context, "", dispatcher);
  builder.CreateSwitch(builder.CreatePtrToInt(target, builder.getInt64Ty()), unknown);
  builder.SetInsertPoint(unknown);
  faults_.raise(builder, hostOnlyReason(callee.kind == Callee::Kind::Virtual
                                            ? "a virtual function is pure, or has no definition that a device can use"
                                            : "a function pointer is null, or its function was not translated"));

  for (const std::uint64_t id : targetsOf(callee)) {
    const llvm::Function& function = *ids_.at(id).function;
    if (function.getFunctionType() != callee.type) continue;
    // The functions of an exception, a `std::function` or a `std::any` count only if a device may meet that object.
    if (callee.kind == Callee::Kind::ExceptionDestructor || libstdcxx::isTypeErasureHelper(function.getName()))
      deferred_.emplace_back(dispatcher, id);
    else
      addTarget(*dispatcher, id);
  }
  return *dispatcher;
}

void Dispatchers::addTarget(llvm::Function& dispatcher, std::uint64_t id) {
  llvm::Function& target = *ids_.at(id).function;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module_.getContext(), "", &dispatcher));
  llvm::cast<llvm::SwitchInst>(dispatcher.getEntryBlock().getTerminator())
      ->addCase(builder.getInt64(id), builder.GetInsertBlock());

  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(llvm::drop_end(dispatcher.args())));
  llvm::CallInst* call = builder.CreateCall(&target, arguments);
  call->setAttributes(target.getAttributes().removeFnAttributes(module_.getContext()));
  if (call->getType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(call);
}

}  // namespace rhizome::translator
