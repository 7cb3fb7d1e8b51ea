#include "translator/passes/uncaught.hpp"

#include <llvm/Support/Regex.h>

#include "translator/analysis/reachability.hpp"
#include "translator/passes/exceptions.hpp"
#include "translator/passes/noexcept.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

/// Leaves out the library's handlers that only clean up and rethrow, and the one that ends a `noexcept` function.
bool hasHandler(llvm::Module& module) {
  FunctionSet rethrowers;
  for (llvm::CallBase* call : callsOf(module.getFunction("__cxa_rethrow"))) rethrowers.insert(call->getFunction());
  return llvm::any_of(callsOf(module.getFunction("__cxa_begin_catch")), [&](llvm::CallBase* call) {
    llvm::Function* function = call->getFunction();
    return function->getName() != terminateCallName && !(isLibrary(*function) && rethrowers.contains(function));
  });
}

/// libstdc++'s format, with "%s" and "%zu", as the message of a reason.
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

/// libstdc++'s headers throw through functions such as `std::__throw_length_error(const char*)`.
void leaveToHost(llvm::Function& thrower, FaultSites& faults) {
  static const llvm::Regex name("^_ZSt[0-9]+__throw_([a-z_]+)(v|PKc|PKcz)$");
  llvm::SmallVector<llvm::StringRef> parts;
  if (!name.match(thrower.getName(), &parts)) return;
  const bool isFormatted = parts[1].consume_back("_fmt");
  const std::string type = "std::" + parts[1].str();
  if (!llvm::is_contained(format::libraryExceptions, type)) return;

  while (!thrower.use_empty()) {
    auto& call = *llvm::cast<llvm::CallBase>(thrower.user_back());
    llvm::SmallVector<llvm::Value*> values(call.arg_begin(), call.arg_begin() + (parts[2] == "v" ? 0 : 1));
    llvm::StringRef pattern = values.empty() ? "" : "%s";
    if (isFormatted) {
      llvm::getConstantStringInfo(call.getArgOperand(0), pattern);
      llvm::IRBuilder<> builder(&call);
      values.clear();
      for (unsigned index = 0; index < pattern.count('%'); ++index)  // The variadic arguments are in an array by now.
        values.push_back(
            builder.CreateLoad(builder.getInt64Ty(),
                               builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), call.getArgOperand(1), index)));
    }
    faults.replace(call, {format::Reason::Kind::LibraryException, messageFrom(pattern), type}, values);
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

void reportUncaught(llvm::Function& kernel, FaultSites& faults) {
  if (hasHandler(*kernel.getParent()))
    catchAtTopLevel(kernel, faults);
  else
    faultAtEachThrow(*kernel.getParent(), faults);
}

}  // namespace rhizome::translator
