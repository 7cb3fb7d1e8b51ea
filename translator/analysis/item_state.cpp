// Each kind of state has one function in the device library, through which all its uses pass.
#include "translator/analysis/item_state.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {

bool isUsersThreadLocal(const llvm::GlobalVariable& variable) {
  return variable.isThreadLocal() && !variable.hasAttribute(libraryAttribute);
}

format::ItemStateUse findItemStateUse(llvm::Function& entry) {
  const GlobalSet reached = reachableFrom({&entry});
  const auto calls = [&](llvm::StringRef name) { return reached.contains(entry.getParent()->getFunction(name)); };
  const auto isThreadLocal = [](const llvm::GlobalValue* global) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global);
    return variable && isUsersThreadLocal(*variable);
  };
  return {.drawsRandom = calls("rhizomeRandomState"),
          .drawsRand48 = calls("rhizomeRand48State"),
          .usesClocks = calls("rhizomeElapsedTime"),
          .locks = calls(beginHoldName) || calls(endHoldName),
          .exits = calls("rhizomeExit"),
          .hasThreadLocals = llvm::any_of(reached, isThreadLocal)};
}

void warnOfClocks(llvm::Module& module) {
  const auto isLibraryCode = [](const llvm::Function& function) {
    return isLibrary(function) && !function.hasFnAttribute(dispatcherAttribute);
  };
  for (llvm::Function* reader : callersOf({module.getFunction("rhizomeReadClock")}, isLibraryCode))
    for (llvm::CallBase* call : callsOf(reader))
      if (!isLibrary(*call->getFunction()))
        warnAt(*call,
               "a clock in a kernel measures nothing: it starts at the launch's time, and advances by 1 ms at each "
               "call");
}

}  // namespace rhizome::translator
