// Chooses between fault sites and real unwinding, by whether the kernel has any handler.
#include "translator/transforms/exceptions/uncaught.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/exceptions/noexcept.hpp"
#include "translator/transforms/exceptions/unwinding.hpp"

namespace rhizome::translator {
namespace {

/// Whether some `catch` may end an exception. The library's handlers that clean up and rethrow do not count, nor does
/// the one that implements `noexcept`.
bool hasHandler(llvm::Module& module) {
  FunctionSet rethrowers;
  for (llvm::CallBase* call : callsOf(module.getFunction("__cxa_rethrow"))) rethrowers.insert(call->getFunction());
  return llvm::any_of(callsOf(module.getFunction("__cxa_begin_catch")), [&](llvm::CallBase* call) {
    llvm::Function* function = call->getFunction();
    return function->getName() != clang_names::terminateCall &&
           !(isLibrary(*function) && rethrowers.contains(function));
  });
}

/// A stream's handlers look like those that rethrow, but they end an exception from the user's own stream buffer.
bool mayStreamCatch(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalValue*> handlers;
  for (llvm::CallBase* call : callsOf(module.getFunction(libstdcxx::streamHandlerSymbol)))
    handlers.push_back(call->getFunction());
  if (handlers.empty()) return false;
  const GlobalSet guarded = reachableFrom(handlers);
  const FunctionSet throwers = callersOf({module.getFunction(unwindName)});
  return llvm::any_of(throwers,
                      [&](llvm::Function* thrower) { return !isLibrary(*thrower) && guarded.contains(thrower); });
}

/// Converts libstdc++'s pattern, with "%s" and "%zu", to the syntax of `format::Reason::message`.
std::string messageFrom(llvm::StringRef pattern) {
  std::string message;
  for (unsigned value = 0; !pattern.empty();) {
    if (pattern.consume_front("%zu"))
      message += "{" + std::to_string(value++) + ":u}";
    else if (pattern.consume_front("%s"))
      message += "{" + std::to_string(value++) + ":s}";
    else
      message += std::exchange(pattern, pattern.drop_front()).front();
  }
  return message;
}

/// The position of the user's call, if `propagateFaultPositions` has made `call` pass it on.
llvm::Value* positionPassedBy(const llvm::CallBase& call) {
  const bool isPassed = call.arg_size() > 0 && call.getArgOperand(call.arg_size() - 1)->getType()->isIntegerTy(32);
  return isPassed ? call.getArgOperand(call.arg_size() - 1) : nullptr;
}

/// If `thrower` is one of libstdc++'s throw helpers, turns its calls into faults from which the host constructs the
/// exception.
void leaveToHost(llvm::Function& thrower, FaultSites& faults) {
  const std::optional<libstdcxx::ThrowHelper> helper = libstdcxx::parseThrowHelper(thrower.getName());
  if (!helper || !llvm::is_contained(format::libraryExceptions, helper->exceptionType)) return;

  while (!thrower.use_empty()) {
    auto& call = *llvm::cast<llvm::CallBase>(thrower.user_back());
    llvm::SmallVector<llvm::Value*> values(call.arg_begin(), call.arg_begin() + (helper->takesMessage ? 1 : 0));
    llvm::StringRef pattern = values.empty() ? "" : "%s";
    if (helper->isFormatted) {
      llvm::getConstantStringInfo(call.getArgOperand(0), pattern);
      llvm::IRBuilder<> builder(&call);
      values.clear();
      for (unsigned index = 0; index < pattern.count('%'); ++index)  // The variadic arguments are in an array by now.
        values.push_back(
            builder.CreateLoad(builder.getInt64Ty(),
                               builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), call.getArgOperand(1), index)));
    }
    llvm::Value* position = positionPassedBy(call);
    llvm::CallInst* fault = faults.replace(
        call, {format::Reason::Kind::LibraryException, messageFrom(pattern), helper->exceptionType}, values);
    if (position) fault->setArgOperand(faultPositionOperand, position);
  }
}

const format::Reason thrownReason{format::Reason::Kind::Exception, "", ""};

void faultAtEachThrow(llvm::Module& module, FaultSites& faults) {
  faultAtForbiddenThrows(module, faults);
  runLlvmPasses(module, "function(lower-invoke,simplifycfg)");
  supportFunction(module, "support.catches").eraseFromParent();
  for (llvm::Function& function : llvm::make_early_inc_range(module)) leaveToHost(function, faults);
  for (llvm::CallBase* call : callsOf(module.getFunction(unwindName)))
    faults.replace(*call, thrownReason, call->getArgOperand(0));
}

void catchAtTopLevel(llvm::Function& kernel, FaultSites& faults) {
  llvm::Module& module = *kernel.getParent();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(kernel.getContext(), "uncaught", &kernel));
  llvm::BasicBlock* handler = builder.GetInsertBlock();
  for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(kernel))
    if (!call->doesNotThrow()) llvm::changeToInvokeAndSplitBasicBlock(call, handler);

  kernel.setPersonalityFn(&supportFunction(module, "__gxx_personality_v0"));
  llvm::LandingPadInst* pad =
      builder.CreateLandingPad(llvm::StructType::get(builder.getPtrTy(), builder.getInt32Ty()), 1);
  pad->addClause(llvm::ConstantPointerNull::get(builder.getPtrTy()));
  faults.raise(builder, thrownReason, builder.CreateExtractValue(pad, 0));
}

}  // namespace

void lowerUncaught(llvm::Function& kernel, FaultSites& faults) {
  if (hasHandler(*kernel.getParent()) || mayStreamCatch(*kernel.getParent()))
    catchAtTopLevel(kernel, faults);
  else
    faultAtEachThrow(*kernel.getParent(), faults);
}

}  // namespace rhizome::translator
