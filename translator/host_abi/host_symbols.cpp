// Works from the symbol table of the host's object.
#include "translator/host_abi/host_symbols.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

std::string guardNameOf(llvm::StringRef variable) { return (guardPrefix + variable.drop_front(2)).str(); }

}  // namespace

void reconcileGuards(llvm::Module& module, const HostObject& object) {
  const llvm::StringSet<> defined = object.definedSymbols();
  for (llvm::GlobalVariable& variable : module.globals()) {
    const bool isInFunction = variable.getName().starts_with("_ZZ");
    const llvm::StringRef hostName = metadataString(variable, hostSymbolMetadata);
    if (!isInFunction || !isCopiedFromHost(variable) || !defined.contains(hostName)) continue;
    llvm::GlobalVariable* guard = module.getNamedGlobal(guardNameOf(variable.getName()));
    const bool hostHasGuard = defined.contains(guardNameOf(hostName));
    if (guard && !hostHasGuard) {
      guard->clearMetadata();
      guard->setInitializer(llvm::ConstantInt::get(guard->getValueType(), 1));
    } else if (!guard && hostHasGuard) {
      makeUndefined(variable);
    }
  }
}

llvm::StringSet<> exportLocalSymbols(ParsedSource& parsed, const HostObject& object, const std::string& suffix) {
  const llvm::StringSet<> locals = object.localSymbols();
  const llvm::StringSet<> defined = object.definedSymbols();
  llvm::StringSet<> exported;
  const auto linkName = [&](const std::string& symbol, bool isLocal) {
    if (!locals.contains(symbol)) return isLocal && !defined.contains(symbol) ? std::string() : symbol;
    exported.insert(symbol);
    return symbol + suffix;
  };
  for (llvm::GlobalObject& global : parsed.module->global_objects())
    if (const llvm::StringRef symbol = metadataString(global, hostSymbolMetadata); !symbol.empty())
      setMetadataString(global, hostSymbolMetadata, linkName(symbol.str(), global.hasLocalLinkage()));
  for (std::string& symbol : parsed.unit.symbols) symbol = linkName(symbol, false);
  for (UnitRoot& root : parsed.unit.roots) root.symbol = linkName(root.symbol, false);
  for (UnitTarget& target : parsed.unit.targets)
    for (std::string* symbol : {&target.manager, &target.invoker})
      if (!symbol->empty()) *symbol = linkName(*symbol, false);
  return exported;
}

}  // namespace rhizome::translator
