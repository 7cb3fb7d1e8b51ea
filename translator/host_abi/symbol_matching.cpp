// Compares symbols in a canonical form, without ABI tags or marks of internal linkage.
#include "translator/host_abi/symbol_matching.hpp"

#include <llvm/Demangle/Demangle.h>

#include "translator/host_abi/closure_names.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

void eraseAll(std::string& text, const std::string& part) {
  for (std::size_t place = 0; (place = text.find(part, place)) != std::string::npos;) text.erase(place, part.size());
}

/// The demangled name and the mangled one, both without tags and the latter without 'L'. Neither would do alone: the
/// first is equal for locals of one name in a function, and the second for `aL` and `La`.
std::string canonicalSymbol(llvm::StringRef symbol) {
  constexpr llvm::StringLiteral tagStart = "[abi:";
  std::string readable = llvm::demangle(symbol);
  std::string mangled = symbol.str();
  while (llvm::StringRef(readable).contains(tagStart)) {
    const std::string tag = llvm::StringRef(readable).split(tagStart).second.split(']').first.str();
    eraseAll(readable, tagStart.str() + tag + "]");
    eraseAll(mangled, "B" + std::to_string(tag.size()) + tag);
  }
  std::erase(mangled, 'L');
  return readable + '\n' + mangled;
}

}  // namespace

void matchHostSymbols(ParsedSource& parsed, const HostObject& object) {
  const llvm::StringSet<> defined = object.definedSymbols();
  llvm::StringMap<llvm::SmallVector<llvm::StringRef, 1>> unclaimed;
  for (const llvm::StringRef symbol : defined.keys())
    if (symbol.starts_with("_Z") && !parsed.module->getNamedValue(symbol))
      unclaimed[canonicalSymbol(symbol)].push_back(symbol);

  const auto hostSymbolFor = [&](llvm::StringRef symbol) {
    if (defined.contains(symbol)) return symbol.str();
    const auto candidates = unclaimed.lookup(canonicalSymbol(symbol));
    return (candidates.size() == 1 ? candidates.front() : symbol).str();
  };
  for (llvm::GlobalObject& global : parsed.module->global_objects())
    if (const llvm::StringRef symbol = metadataString(global, hostSymbolMetadata);
        !symbol.empty() && !global.isDeclaration())
      setMetadataString(global, hostSymbolMetadata, hostSymbolFor(symbol));
  for (std::string& symbol : parsed.unit.symbols) symbol = hostSymbolFor(symbol);
  for (UnitRoot& root : parsed.unit.roots)
    if (!mentionsUnnamedType(root.symbol)) root.symbol = hostSymbolFor(root.symbol);
}

}  // namespace rhizome::translator
