// Edits that keep a module consistent: a changed signature reaches every call, and attributes stay true.
#include "translator/support/rewriting.hpp"

#include <llvm/IR/AttributeMask.h>

#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {

llvm::Function* appendParameter(llvm::Function& function, llvm::Type* type, const llvm::Twine& name,
                                llvm::function_ref<llvm::Value*(llvm::CallBase&)> argumentFor) {
  llvm::SmallVector<llvm::Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(type);
  auto* longer = llvm::Function::Create(llvm::FunctionType::get(function.getReturnType(), parameters, false),
                                        function.getLinkage(), "", function.getParent());
  longer->takeName(&function);
  longer->copyAttributesFrom(&function);
  longer->copyMetadata(&function, 0);
  longer->splice(longer->begin(), &function);
  for (llvm::Argument& parameter : function.args()) {
    parameter.replaceAllUsesWith(longer->getArg(parameter.getArgNo()));
    longer->getArg(parameter.getArgNo())->takeName(&parameter);
  }
  longer->getArg(function.arg_size())->setName(name);

  for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
    auto* call = llvm::cast<llvm::CallBase>(user);
    llvm::SmallVector<llvm::Value*> arguments(call->arg_begin(), call->arg_begin() + function.arg_size());
    arguments.push_back(argumentFor(*call));
    redirectCall(*call, *longer, arguments);
  }
  function.eraseFromParent();
  return longer;
}

llvm::CallBase* redirectCall(llvm::CallBase& call, llvm::Function& callee, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::IRBuilder<> builder(&call);
  llvm::CallBase* replacement = nullptr;
  if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call))
    replacement = builder.CreateInvoke(&callee, invoke->getNormalDest(), invoke->getUnwindDest(), arguments);
  else
    replacement = builder.CreateCall(&callee, arguments);

  const llvm::AttributeList attributes = call.getAttributes();
  llvm::SmallVector<llvm::AttributeSet> parameters;
  for (unsigned index = 0; index < call.getFunctionType()->getNumParams(); ++index)
    parameters.push_back(attributes.getParamAttrs(index));
  replacement->setAttributes(
      llvm::AttributeList::get(call.getContext(), attributes.getFnAttrs(), attributes.getRetAttrs(), parameters));
  replacement->setCallingConv(callee.getCallingConv());
  replacement->takeName(&call);
  call.replaceAllUsesWith(replacement);
  call.eraseFromParent();
  return replacement;
}

void keepOnly(llvm::Module& module, const llvm::SetVector<llvm::GlobalValue*>& kept) {
  llvm::SmallVector<llvm::GlobalObject*> dead;
  for (llvm::GlobalObject& object : module.global_objects())
    if (!kept.contains(&object)) dead.push_back(&object);
  for (llvm::GlobalObject* object : dead) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(object))
      function->dropAllReferences();
    else if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object))
      variable->setInitializer(nullptr);
    else
      object->dropAllReferences();
  }
  for (llvm::GlobalObject* object : dead) object->eraseFromParent();
}

void returnInsteadOf(llvm::Instruction& terminator) {
  llvm::IRBuilder<> builder(&terminator);
  llvm::Type* type = builder.getCurrentFunctionReturnType();
  if (type->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(llvm::Constant::getNullValue(type));
  terminator.eraseFromParent();
}

llvm::Value* alignPointer(llvm::IRBuilderBase& builder, llvm::Value* pointer, std::uint64_t alignment) {
  llvm::Value* gap = builder.CreateNeg(builder.CreatePtrToInt(pointer, builder.getInt64Ty()));
  return builder.CreatePtrAdd(pointer, builder.CreateAnd(gap, alignment - 1));
}

llvm::Value* readArgument(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* type) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::FunctionCallee reader =
      module.getOrInsertFunction((argumentPrefix + name).str(), type ? type : builder.getInt64Ty());
  markPure(*llvm::cast<llvm::Function>(reader.getCallee()));
  return builder.CreateCall(reader);
}

llvm::Value* readInput(llvm::IRBuilderBase& builder, std::uint32_t index, llvm::StringRef name, llvm::Type* type) {
  return readArgument(builder, inputPrefix.drop_front(argumentPrefix.size()) + llvm::Twine(index) + "." + name, type);
}

llvm::Value* readSwitch(llvm::IRBuilderBase& builder, std::uint32_t index, llvm::StringRef name) {
  return readArgument(builder, switchPrefix.drop_front(argumentPrefix.size()) + llvm::Twine(index) + "." + name,
                      builder.getInt1Ty());
}

llvm::GlobalVariable* itemVariable(llvm::Module& module, llvm::StringRef name, llvm::Type* type) {
  if (llvm::GlobalVariable* existing = module.getNamedGlobal(name); existing && existing->isThreadLocal())
    return existing;
  // A user's variable may have the same name. Renaming it is safe, since its metadata names the host's copy.
  if (llvm::GlobalValue* namesake = module.getNamedValue(name)) namesake->setName(name + ".user");
  return new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                  llvm::Constant::getNullValue(type), name, nullptr,
                                  llvm::GlobalValue::GeneralDynamicTLSModel);
}

llvm::Function& supportFunction(llvm::Module& module, llvm::StringRef name) {
  llvm::Function* function = module.getFunction(name);
  if (!function) throw InternalError("the device library lacks " + name.str());
  return *function;
}

void dropInferredAttributes(llvm::Function& function) {
  llvm::AttributeMask effects;
  for (const auto kind : {llvm::Attribute::NoReturn, llvm::Attribute::Memory, llvm::Attribute::Speculatable})
    effects.addAttribute(kind);
  const auto forget = [&](auto& holder) {
    llvm::LLVMContext& context = function.getContext();
    holder.setAttributes(holder.getAttributes()
                             .removeFnAttributes(context, effects)
                             .removeAttributesAtIndex(context, llvm::AttributeList::ReturnIndex));
    for (unsigned index = 0; index < function.arg_size(); ++index)
      holder.removeParamAttr(index, llvm::Attribute::Returned);
  };
  forget(function);
  for (llvm::User* user : function.users())
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) forget(*call);
}

void markPure(llvm::Function& function) {
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setSpeculatable();
  function.setNoSync();
}

}  // namespace rhizome::translator
