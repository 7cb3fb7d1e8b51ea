#include "translator/driver/host_spelling.hpp"

#include <llvm/Demangle/Demangle.h>

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

void eraseAll(std::string& text, const std::string& part) {
  for (std::size_t place = 0; (place = text.find(part, place)) != std::string::npos;) text.erase(place, part.size());
}

/// What all spellings of a symbol have in common. The readable name alone would confuse namesakes within a function,
/// and the rest alone, without its letters L, would confuse `aL` with `La`.
std::string commonSpellingOf(llvm::StringRef symbol) {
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

void adoptHostSpelling(ParsedSource& parsed, const HostObject& object) {
  const llvm::StringSet<> defined = object.definedSymbols();
  llvm::StringMap<llvm::SmallVector<llvm::StringRef, 1>> unclaimed;
  for (const llvm::StringRef symbol : defined.keys())
    if (symbol.starts_with("_Z") && !parsed.module->getNamedValue(symbol))
      unclaimed[commonSpellingOf(symbol)].push_back(symbol);

  const auto hostSpellingOf = [&](llvm::StringRef symbol) {
    if (defined.contains(symbol)) return symbol.str();
    const auto candidates = unclaimed.lookup(commonSpellingOf(symbol));
    return (candidates.size() == 1 ? candidates.front() : symbol).str();
  };
  for (llvm::GlobalObject& global : parsed.module->global_objects())
    if (const llvm::StringRef symbol = noteOf(global, hostSymbolMetadata); !symbol.empty() && !global.isDeclaration())
      setNote(global, hostSymbolMetadata, hostSpellingOf(symbol));
  for (std::string& symbol : parsed.unit.symbols) symbol = hostSpellingOf(symbol);
  for (UnitRoot& root : parsed.unit.roots) root.symbol = hostSpellingOf(root.symbol);
}

}  // namespace rhizome::translator
