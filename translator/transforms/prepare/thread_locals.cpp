// As locals, the variables get all that later passes do for locals: registers, private memory and the item's own heap.
#include "translator/transforms/prepare/thread_locals.hpp"

#include <llvm/IR/ReplaceConstant.h>

#include "translator/analysis/item_state.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

/// On a function `void(i1 isDue)`, which destroys one variable if that is true. A call with false stands where the
/// variable has been constructed.
constexpr llvm::StringLiteral destroyerAttribute = "rhizome-destroyer";

/// A file that only declares a variable tests whether it has an initializer, which is a weak symbol.
void callUnconditionally(llvm::GlobalValue& initializer) {
  for (llvm::User* user : llvm::make_early_inc_range(initializer.users())) {
    auto* test = llvm::dyn_cast<llvm::ICmpInst>(user);
    if (!test) continue;
    test->replaceAllUsesWith(llvm::ConstantInt::getBool(test->getType(), !test->isTrueWhenEqual()));
    test->eraseFromParent();
  }
  auto* function = llvm::dyn_cast<llvm::Function>(&initializer);
  if (!function || !function->isDeclaration()) return;
  function->setLinkage(llvm::GlobalValue::ExternalLinkage);
  function->setSubprogram(nullptr);
  llvm::ReturnInst::Create(function->getContext(), llvm::BasicBlock::Create(function->getContext(), "", function));
}

void replaceWithDestroyer(llvm::CallBase& registration) {
  auto* destructor = llvm::dyn_cast<llvm::Function>(registration.getArgOperand(0));
  auto* object = llvm::dyn_cast<llvm::Constant>(registration.getArgOperand(1));
  if (!destructor || !object || !registration.use_empty()) return;  // Not Clang's own call, so it is refused.

  llvm::IRBuilder<> builder(&registration);
  auto* destroyer =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), builder.getInt1Ty(), false),
                             llvm::GlobalValue::InternalLinkage, "destroyThreadLocal", registration.getModule());
  destroyer->addFnAttr(destroyerAttribute);
  builder.CreateCall(destroyer, builder.getFalse());
  registration.eraseFromParent();

  llvm::Instruction* end =
      llvm::ReturnInst::Create(builder.getContext(), llvm::BasicBlock::Create(builder.getContext(), "", destroyer));
  llvm::IRBuilder<>(llvm::SplitBlockAndInsertIfThen(destroyer->getArg(0), end, false)).CreateCall(destructor, object);
}

/// The constructed variables form a list, by their numbers from 1: `newest`, and for each the one before it.
llvm::Function* defineCleanup(llvm::Module& module, llvm::ArrayRef<llvm::Function*> destroyers) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type* numberType = builder.getInt32Ty();
  auto* cleanup = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                         llvm::GlobalValue::InternalLinkage, "destroyThreadLocals", module);
  const auto addBlock = [&] { return llvm::BasicBlock::Create(module.getContext(), "", cleanup); };
  const auto addNumber = [&](llvm::StringRef name) {
    return new llvm::GlobalVariable(module, numberType, false, llvm::GlobalValue::InternalLinkage, builder.getInt32(0),
                                    name, nullptr, llvm::GlobalValue::GeneralDynamicTLSModel);
  };
  llvm::GlobalVariable* newest = addNumber("newestThreadLocal");
  builder.SetInsertPoint(addBlock());
  llvm::BasicBlock* loop = addBlock();
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::SwitchInst* choice = builder.CreateSwitch(builder.CreateLoad(numberType, newest), addBlock());
  llvm::ReturnInst::Create(module.getContext(), choice->getDefaultDest());

  for (llvm::Function* destroyer : destroyers) {
    llvm::ConstantInt* number = builder.getInt32(choice->getNumCases() + 1);
    llvm::GlobalVariable* older = addNumber("olderThreadLocal");
    for (llvm::CallBase* construction : callsOf(destroyer)) {
      llvm::IRBuilder<> there(construction);
      there.CreateStore(there.CreateLoad(numberType, newest), older);
      there.CreateStore(number, newest);
      construction->eraseFromParent();
    }
    builder.SetInsertPoint(addBlock());
    choice->addCase(number, builder.GetInsertBlock());
    builder.CreateStore(builder.CreateLoad(numberType, older), newest);
    builder.CreateCall(destroyer, builder.getTrue());
    builder.CreateBr(loop);
  }
  return cleanup;
}

void destroyBeforeReturning(llvm::Function& kernel) {
  llvm::SmallVector<llvm::Function*> destroyers;
  for (llvm::Function& function : *kernel.getParent())
    if (function.hasFnAttribute(destroyerAttribute)) destroyers.push_back(&function);
  if (destroyers.empty()) return;
  llvm::Function* cleanup = defineCleanup(*kernel.getParent(), destroyers);
  for (llvm::ReturnInst* end : instructionsIn<llvm::ReturnInst>(kernel)) {
    llvm::CallInst* call = llvm::IRBuilder<>(end).CreateCall(cleanup);
    if (llvm::DISubprogram* source = kernel.getSubprogram())
      call->setDebugLoc(llvm::DILocation::get(kernel.getContext(), source->getLine(), 0, source));
  }
}

llvm::AllocaInst* initializedLocalFor(llvm::GlobalVariable& variable, llvm::Function& kernel) {
  const llvm::DataLayout& layout = kernel.getDataLayout();
  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  llvm::AllocaInst* local = builder.CreateAlloca(variable.getValueType(), nullptr, "threadLocal");
  local->setAlignment(variable.getAlign().value_or(local->getAlign()));
  builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());

  llvm::Constant* value = variable.getInitializer();
  const std::uint64_t size = layout.getTypeAllocSize(value->getType());
  if (!value->getType()->isAggregateType()) {
    builder.CreateAlignedStore(value, local, local->getAlign());
  } else if (value->isNullValue()) {
    builder.CreateMemSet(local, builder.getInt8(0), size, local->getAlign());
  } else {
    auto* start = new llvm::GlobalVariable(*kernel.getParent(), value->getType(), true,
                                           llvm::GlobalValue::PrivateLinkage, value, "initialValue");
    start->setAlignment(local->getAlign());
    builder.CreateMemCpy(local, local->getAlign(), start, local->getAlign(), size);
  }
  return local;
}

void passAsParameter(llvm::GlobalVariable& variable, llvm::Function& kernel) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  variable.removeDeadConstantUsers();
  FunctionSet users;
  for (llvm::User* user : variable.users()) users.insert(llvm::cast<llvm::Instruction>(user)->getFunction());
  users.set_union(callersOf(users.getArrayRef()));
  users.remove(&kernel);
  for (llvm::Function* function : users) {
    if (function->use_empty()) throw InternalError("a support function reaches a thread_local variable");
    appendParameter(*function, variable.getType(), "threadLocal", [&](llvm::CallBase&) { return &variable; });
  }

  llvm::Value* local = initializedLocalFor(variable, kernel);
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    llvm::Function* function = llvm::cast<llvm::Instruction>(use.getUser())->getFunction();
    use.set(function == &kernel ? local : function->getArg(function->arg_size() - 1));
  }
  variable.eraseFromParent();
}

}  // namespace

void prepareThreadLocals(llvm::Module& module) {
  for (llvm::GlobalValue& global : module.global_values())
    if (global.getName().starts_with(threadLocalInitializerPrefix)) callUnconditionally(global);
  for (llvm::CallBase* registration : callsOf(module.getFunction("__cxa_thread_atexit")))
    replaceWithDestroyer(*registration);
}

void lowerThreadLocals(llvm::Function& kernel) {
  destroyBeforeReturning(kernel);
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(kernel.getParent()->globals()))
    if (isUsersThreadLocal(variable)) passAsParameter(variable, kernel);
}

}  // namespace rhizome::translator
