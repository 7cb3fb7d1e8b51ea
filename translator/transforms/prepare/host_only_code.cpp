// Finds the instructions that a device cannot execute, and then the shortest chain of calls from a kernel to each.
#include "translator/transforms/prepare/host_only_code.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

bool isDispatcher(const llvm::Function& function) { return function.hasFnAttribute(dispatcherAttribute); }

bool isProvided(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  if (function.isIntrinsic()) return !function.isTargetIntrinsic();
  return !function.isDeclaration() || name.starts_with(builtinPrefix) || name.starts_with(argumentPrefix) ||
         name.starts_with("rhizome.");
}

std::string quotedName(const llvm::Function& function) { return "'" + sourceName(function) + "'"; }

/// Why a device cannot use `global`; empty if it can.
std::string whyHostOnly(const llvm::GlobalValue& global) {
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&global)) {
    if (isProvided(*function)) return "";
    return quotedName(*function) + (function->isIntrinsic() ? " is an instruction of the host's processor"
                                                            : " has no definition that a device can use");
  }
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  const auto name = [&] {
    const std::string demangled = llvm::demangle(global.getName().split('.').first);
    llvm::StringRef subject = demangled;
    subject.consume_front("VTT for ");
    subject.consume_front("vtable for ");
    return "'" + subject.str() + "'";
  };
  if (!variable) return name() + " is chosen when the program is loaded";
  if (variable->isThreadLocal() && !variable->hasAttribute(libraryAttribute)) return name() + " is thread_local";
  if (variable->isDeclaration() && !isCopiedFromHost(*variable) && !variable->getName().starts_with("_ZTI") &&
      variable->getName() != "__dso_handle")
    return name() + " has no definition that a device can use";
  return "";
}

/// Why a device cannot execute `instruction`, leaving aside the bodies of the functions that it calls.
std::string whyHostOnly(llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (call->isInlineAsm()) return "inline assembly is for the host's processor";
    if (!llvm::isa<llvm::Function>(call->getCalledOperand())) return "a variadic function is called through a pointer";
  }
  if (llvm::isa<llvm::IndirectBrInst>(instruction)) return "a computed goto has no counterpart in OpenCL";
  for (const llvm::GlobalValue* global : globalsNamedBy(instruction))
    if (std::string fault = whyHostOnly(*global); !fault.empty()) return fault;
  return "";
}

/// The instructions in the user's functions, and in dispatchers, that a device cannot execute. A library function that
/// contains one counts as a whole, so that the error points at the user's call of it.
class HostOnlyUses {
 public:
  explicit HostOnlyUses(llvm::Module& module) {
    for (llvm::Function& function : module)
      for (llvm::Instruction& instruction : llvm::instructions(function))
        if (std::string fault = whyHostOnly(instruction); !fault.empty()) blame(instruction, fault, fault);
    for (std::size_t next = 0; next < hostOnly_.size(); ++next) {
      const auto [function, cause] = *(hostOnly_.begin() + static_cast<std::ptrdiff_t>(next));
      for (llvm::CallBase* call : callsOf(function))
        blame(*call, cause, quotedName(*function) + " is for the host only, since " + cause);
    }
  }

  const llvm::MapVector<llvm::Instruction*, std::string>& all() const { return uses_; }

 private:
  void blame(llvm::Instruction& instruction, const std::string& cause, const std::string& message) {
    llvm::Function& function = *instruction.getFunction();
    const bool isOutermost = function.use_empty();
    if (isLibrary(function) && !isDispatcher(function) && !isOutermost)
      hostOnly_.try_emplace(&function, cause);
    else
      uses_.try_emplace(&instruction, message);
  }

  llvm::MapVector<llvm::Function*, std::string> hostOnly_;
  llvm::MapVector<llvm::Instruction*, std::string> uses_;
};

/// For each function that is reached, the call by which the shortest chain gets there.
using CallChains = llvm::MapVector<llvm::Function*, llvm::CallBase*>;

CallChains chainsFrom(llvm::ArrayRef<llvm::Function*> entries, bool throughDispatchers) {
  CallChains chains;
  for (llvm::Function* entry : entries) chains.try_emplace(entry, nullptr);
  for (std::size_t next = 0; next < chains.size(); ++next) {
    llvm::Function& caller = *(chains.begin() + static_cast<std::ptrdiff_t>(next))->first;
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(caller))
      if (llvm::Function* callee = call->getCalledFunction(); callee && (throughDispatchers || !isDispatcher(*callee)))
        chains.try_emplace(callee, call);
  }
  return chains;
}

std::string refusalText(llvm::Instruction& use, const std::string& why, const CallChains& chains) {
  llvm::Function* function = use.getFunction();
  if (isDispatcher(*function)) return "the function called cannot run on a device: " + why;
  std::string text = llvm::formatv("{0}: error: {1} cannot run on a device: {2}", positionText(use.getDebugLoc()),
                                   quotedName(*function), why);
  for (llvm::Function* callee = function; llvm::CallBase* call = chains.lookup(function);) {
    const bool isIndirect = function != callee;
    function = call->getFunction();
    if (isDispatcher(*function)) continue;
    if (!isLibrary(*function))
      text += llvm::formatv("\n{0}: note: {1} {2} {3} here", positionText(call->getDebugLoc()), quotedName(*function),
                            isIndirect ? "may call" : "calls", quotedName(*callee));
    callee = function;
  }
  return text;
}

}  // namespace

void refuseHostOnlyCode(llvm::Module& module, llvm::ArrayRef<llvm::Function*> entries, FaultSites& faults) {
  const HostOnlyUses uses(module);
  const CallChains chains = chainsFrom(entries, false);

  // Only one error for each function, since a single `std::cout << ...` would give several.
  std::vector<std::string> errors;
  for (const auto& [function, call] : chains) {
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      const std::string why = uses.all().lookup(&instruction);
      if (why.empty()) continue;
      errors.push_back(refusalText(instruction, why, chains));
      break;
    }
  }
  if (!errors.empty()) throw UserError(llvm::join(errors, "\n"));

  const CallChains possibleChains = chainsFrom(entries, true);
  std::vector<std::pair<llvm::WeakVH, std::string>> remaining;
  for (const auto& [use, why] : uses.all()) remaining.emplace_back(use, refusalText(*use, why, possibleChains));
  for (const auto& [use, message] : remaining) {
    auto* instruction = llvm::cast_or_null<llvm::Instruction>(use);
    if (!instruction) continue;  // It followed another fault in its block, and went with it.
    if (llvm::isa<llvm::PHINode, llvm::LandingPadInst>(instruction))
      instruction = &*instruction->getParent()->getFirstInsertionPt();
    faults.replace(*instruction, faultReason(message));
  }
}

}  // namespace rhizome::translator
