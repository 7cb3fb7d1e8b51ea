// Finds the instructions that a device cannot execute, and then the shortest chain of calls from a kernel to each.
#include "translator/transforms/prepare/host_only_code.hpp"

#include <llvm/IR/InlineAsm.h>

#include "translator/analysis/reachability.hpp"
#include "translator/legalize/unsupported.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/spelling.hpp"
#include "translator/transforms/prepare/host_facilities.hpp"

namespace rhizome::translator {
namespace {

bool isDispatcher(const llvm::Function& function) { return function.hasFnAttribute(dispatcherAttribute); }

bool isProvided(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  if (function.isIntrinsic()) return !function.isTargetIntrinsic();
  return !function.isDeclaration() || name.starts_with(builtinPrefix) || name.starts_with(argumentPrefix) ||
         name.starts_with("rhizome.");
}

std::string quotedName(const llvm::GlobalValue& global) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  if (function && function->isIntrinsic()) return "'" + global.getName().str() + "'";
  const bool isUsers = function && !isLibrary(*function);
  return "'" + (isUsers ? userSpelling(global.getName()) : briefSpelling(global.getName())) + "'";
}

/// Why a device cannot execute an instruction.
struct Refusal {
  std::string reason;
  llvm::StringRef wayOut = "do this before or after the launch";
  const HostFacility* facility = nullptr;
};

Refusal needing(const HostFacility& facility, const llvm::GlobalValue& subject) {
  return {quotedName(subject) + " needs " + facility.what.str(), facility.wayOut, &facility};
}

Refusal refusalOfUndefined(const llvm::GlobalValue& global) {
  if (const HostFacility* facility = facilityNeededBy(briefSpelling(global.getName())))
    return needing(*facility, global);
  Refusal refusal{quotedName(global) + " has no definition that a device can use"};
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&global); function && !isLibrary(*function))
    refusal.wayOut = "define it in this target, or in a static library that has rhizome_add_kernels too";
  return refusal;
}

std::optional<Refusal> refusalOf(const llvm::GlobalValue& global) {
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&global)) {
    if (isProvided(*function)) return std::nullopt;
    if (function->isIntrinsic()) return Refusal{quotedName(global) + " is an instruction of the host's processor"};
    return refusalOfUndefined(global);
  }
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  if (!variable) return Refusal{quotedName(global) + " is chosen when the program is loaded"};
  if (variable->isDeclaration() && !isCopiedFromHost(*variable) && !variable->getName().starts_with("_ZTI") &&
      variable->getName() != "__dso_handle")
    return refusalOfUndefined(global);
  return std::nullopt;
}

/// Leaves aside the bodies of the functions that `instruction` calls.
std::optional<Refusal> refusalOf(llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (call->isInlineAsm()) return Refusal{"inline assembly is for the host's processor"};
    if (!llvm::isa<llvm::Function>(call->getCalledOperand()))
      return Refusal{"a variadic function is called through a pointer", "call it directly, or pass a va_list"};
  }
  if (llvm::isa<llvm::IndirectBrInst>(instruction))
    return Refusal{"a computed goto has no counterpart in OpenCL", "use a switch"};
  for (const llvm::GlobalValue* global : globalsNamedBy(instruction))
    if (std::optional<Refusal> refusal = refusalOf(*global)) return refusal;
  return std::nullopt;
}

/// For a call of the library's `function`, somewhere within which is `cause`.
Refusal refusalOfCall(const llvm::Function& function, const Refusal& cause) {
  const HostFacility* facility = facilityNeededBy(briefSpelling(function.getName()));
  if (facility || cause.facility) return needing(facility ? *facility : *cause.facility, function);
  return {quotedName(function) + " is for the host only, since " + cause.reason, cause.wayOut};
}

/// The instructions in the user's functions, and in dispatchers, that a device cannot execute. A library function that
/// contains one counts as a whole, so that the error points at the user's call of it.
class HostOnlyUses {
 public:
  explicit HostOnlyUses(llvm::Module& module) {
    for (llvm::Function& function : module)
      for (llvm::Instruction& instruction : llvm::instructions(function))
        if (const std::optional<Refusal> refusal = refusalOf(instruction)) blame(instruction, *refusal, *refusal);
    for (std::size_t next = 0; next < hostOnly_.size(); ++next) {
      const auto [function, cause] = *(hostOnly_.begin() + static_cast<std::ptrdiff_t>(next));
      const Refusal refusal = refusalOfCall(*function, cause);
      for (llvm::CallBase* call : callsOf(function)) blame(*call, refusal.facility ? refusal : cause, refusal);
    }
  }

  const llvm::MapVector<llvm::Instruction*, Refusal>& all() const { return uses_; }

 private:
  void blame(llvm::Instruction& instruction, const Refusal& cause, const Refusal& refusal) {
    llvm::Function& function = *instruction.getFunction();
    const bool isOutermost = function.use_empty();
    if (isLibrary(function) && !isDispatcher(function) && !isOutermost)
      hostOnly_.try_emplace(&function, cause);
    else
      uses_.try_emplace(&instruction, refusal);
  }

  llvm::MapVector<llvm::Function*, Refusal> hostOnly_;
  llvm::MapVector<llvm::Instruction*, Refusal> uses_;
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

std::string errorText(const llvm::Instruction& use, const std::string& reason) {
  return llvm::formatv("{0}: error: {1} cannot run on a device: {2}", positionText(use.getDebugLoc()),
                       quotedName(*use.getFunction()), reason);
}

/// A note for each of the user's calls on the way to `function`. Each starts a new line.
std::string callNotes(llvm::Function* function, const CallChains& chains) {
  std::string text;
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

std::string faultText(llvm::Instruction& use, const Refusal& refusal, const CallChains& chains) {
  if (isDispatcher(*use.getFunction())) return "the function called cannot run on a device: " + refusal.reason;
  return errorText(use, refusal.reason) + callNotes(use.getFunction(), chains);
}

/// Gathers the errors of one build. It gives each way out once, and one error for each line and facility.
class ErrorList {
 public:
  explicit ErrorList(const CallChains& chains) : chains_(chains) {}

  void addErrorsIn(llvm::Function& function, llvm::function_ref<std::optional<Refusal>(llvm::Instruction&)> refusalAt) {
    const std::size_t before = lines_.size();
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (const std::optional<Refusal> refusal = refusalAt(instruction); refusal && recordIfNew(instruction, *refusal))
        add(instruction, *refusal);
    if (lines_.size() > before) lines_.back() += callNotes(&function, chains_);
  }

  std::string text() const { return llvm::join(lines_, "\n"); }

 private:
  /// Returns whether the error says anything new. A destructor runs at a closing brace, and goes away with the object
  /// that has been reported.
  bool recordIfNew(const llvm::Instruction& use, const Refusal& refusal) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&use);
    if (call && isDestructor(call->getCalledOperand()->getName()) && waysOut_.contains(refusal.wayOut)) return false;
    const std::string line = llvm::StringRef(positionText(use.getDebugLoc())).rsplit(':').first.str();
    return reported_.insert(line + (refusal.facility ? refusal.facility->what.str() : refusal.reason)).second;
  }

  void add(const llvm::Instruction& use, const Refusal& refusal) {
    const bool isFirst = lines_.empty();
    const std::string note = positionText(use.getDebugLoc()) + ": note: ";
    lines_.push_back(errorText(use, refusal.reason));
    if (waysOut_.insert(refusal.wayOut).second) lines_.push_back(note + refusal.wayOut.str());
    if (isFirst) lines_.push_back(note + "a device skips code under 'if (!rhizome::onDevice())'");
  }

  const CallChains& chains_;
  std::vector<std::string> lines_;
  llvm::StringSet<> reported_;
  llvm::StringSet<> waysOut_;
};

/// The errors for all that direct calls reach from `entries`; empty if there are none.
std::string errorsFrom(llvm::ArrayRef<llvm::Function*> entries, const HostOnlyUses& uses) {
  const CallChains chains = chainsFrom(entries, false);
  if (llvm::none_of(uses.all(), [&](const auto& use) { return chains.contains(use.first->getFunction()); })) return "";
  // Optimisation may fold these types away, so a later pass refuses them. This build will not get that far.
  const auto refusalAt = [&](llvm::Instruction& instruction) -> std::optional<Refusal> {
    if (const auto* found = uses.all().find(&instruction); found != uses.all().end()) return found->second;
    const llvm::StringRef type = isLibrary(*instruction.getFunction()) ? "" : foreignFloatIn(instruction);
    if (type.empty()) return std::nullopt;
    return Refusal{"the type '" + type.str() + "' has no counterpart in OpenCL", "use float or double"};
  };
  ErrorList errors(chains);
  for (const auto& [function, call] : chains) errors.addErrorsIn(*function, refusalAt);
  return errors.text();
}

}  // namespace

std::vector<std::string> findHostOnlyErrors(llvm::Module& module, llvm::ArrayRef<llvm::Function*> entries) {
  const HostOnlyUses uses(module);
  std::vector<std::string> errors;
  for (llvm::Function* entry : entries) errors.push_back(errorsFrom(entry, uses));
  return errors;
}

void refuseHostOnlyCode(llvm::Module& module, llvm::ArrayRef<llvm::Function*> entries, FaultSites& faults) {
  const HostOnlyUses uses(module);
  if (const std::string errors = errorsFrom(entries, uses); !errors.empty()) throw UserError(errors);

  const CallChains possibleChains = chainsFrom(entries, true);
  std::vector<std::pair<llvm::WeakVH, std::string>> remaining;
  for (const auto& [use, refusal] : uses.all()) remaining.emplace_back(use, faultText(*use, refusal, possibleChains));
  for (const auto& [use, message] : remaining) {
    auto* instruction = llvm::cast_or_null<llvm::Instruction>(use);
    if (!instruction) continue;  // It followed another fault in its block, and went with it.
    if (llvm::isa<llvm::PHINode, llvm::LandingPadInst>(instruction))
      instruction = &*instruction->getParent()->getFirstInsertionPt();
    faults.replace(*instruction, hostOnlyReason(message));
  }
}

}  // namespace rhizome::translator
