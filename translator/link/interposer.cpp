// Chooses the interposer's parts by which allocation functions the program defines and imports.
#include "translator/link/interposer.hpp"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Regex.h>

#include <set>

#include "format/allocator_symbols.hpp"
#include "translator/link/interposer_objects.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

using Symbols = llvm::ArrayRef<const char*>;

/// Each of these has an allocator that must be called directly.
constexpr const char* sanitizerSymbols[] = {"__asan_init", "__tsan_init", "__lsan_init", "__msan_init",
                                            "__hwasan_init"};

/// From both symbol tables, since a stripped program has only the dynamic one.
class LinkedSymbols {
 public:
  explicit LinkedSymbols(const HostObject& program) {
    const auto& file = llvm::cast<llvm::object::ELFObjectFileBase>(program.file());
    for (const auto& table : {file.symbols(), file.getDynamicSymbolIterators()}) {
      for (const llvm::object::ELFSymbolRef& symbol : table) {
        const std::uint32_t flags = require(symbol.getFlags(), "a symbol");
        const llvm::StringRef name = require(symbol.getName(), "a symbol").split('@').first;
        if (!(flags & llvm::object::SymbolRef::SF_Undefined))
          defined_.insert(name);
        else if (!(flags & llvm::object::SymbolRef::SF_Weak))
          imported_.insert(name);
        if (symbol.getELFType() == llvm::ELF::STT_FUNC) functions_.insert(name);
      }
    }
  }

  bool definesAny(Symbols names) const { return hasAny(defined_, names); }
  bool importsAny(Symbols names) const { return hasAny(imported_, names); }
  /// An import that no library defines has no type.
  bool hasFunctionAmong(Symbols names) const { return hasAny(functions_, names); }

 private:
  static bool hasAny(const llvm::StringSet<>& set, Symbols names) {
    return llvm::any_of(names, [&](const char* name) { return set.contains(name); });
  }

  llvm::StringSet<> defined_;
  llvm::StringSet<> imported_;
  llvm::StringSet<> functions_;
};

bool hasWordWith(const CompilerCommand& command, llvm::StringRef part) {
  return llvm::any_of(command.with(command.otherInputs), [&](llvm::StringRef word) { return word.contains(part); });
}

std::set<std::string> neededLibraries(const HostObject& program) {
  const auto& file = llvm::cast<llvm::object::ELF64LEObjectFile>(program.file()).getELFFile();
  const std::string subject = program.file().getFileName().str();
  std::set<std::string> names;
  for (const auto& section : require(file.sections(), subject)) {
    if (section.sh_type != llvm::ELF::SHT_DYNAMIC) continue;
    const llvm::StringRef strings = require(file.getLinkAsStrtab(section), subject);
    for (const auto& entry : require(file.dynamicEntries(), subject))
      if (entry.getTag() == llvm::ELF::DT_NEEDED) names.emplace(strings.data() + entry.getVal());
  }
  return names;
}

}  // namespace

bool lostLibrary(const HostObject& trial, const HostObject& program) {
  return !std::ranges::includes(neededLibraries(program), neededLibraries(trial));
}

Words withoutAsNeeded(Words words) {
  const llvm::Regex option("(^|,)--?as-needed(,|$)");
  for (std::string& word : words)
    while (option.match(word)) word = option.sub("\\1--no-as-needed\\2", word);
  return words;
}

Words interposerArguments(const CompilerCommand& command, const HostObject& trial, const TemporaryFolder& folder) {
  Words arguments{"-x", "none"};
  const auto add = [&](const std::string& name) {
    arguments.push_back(folder.file("rhizome-" + name + ".o"));
    writeFile(arguments.back(), interposerObject(name));
  };
  const auto pass = [&](const std::string& option, Symbols names) {
    for (const char* name : names) arguments.push_back("-Wl," + option + "=" + name);
  };
  add("notes");
  add("startup");
  add("sanitizers");

  const LinkedSymbols symbols(trial);
  const bool isLibrary = llvm::is_contained(command.flags, "-shared") || llvm::is_contained(command.flags, "--shared");
  const bool hasOwnMalloc = symbols.definesAny(format::mallocSymbols);
  const bool hasOwnOperators = symbols.definesAny(format::newSymbols) || symbols.definesAny(format::deleteSymbols);
  const bool isSanitized = symbols.definesAny(sanitizerSymbols) || symbols.importsAny(sanitizerSymbols);
  // A version script may hide the definitions. The library's own calls would then bypass an allocator before it.
  const bool mayInterpose = !isSanitized && !(isLibrary && (hasOwnMalloc || hasWordWith(command, "version-script")));

  // Exporting also keeps -Bsymbolic from binding a library's own calls to these definitions.
  if (mayInterpose && !hasOwnMalloc) {
    add("malloc");
    pass("--export-dynamic-symbol", format::mallocSymbols);
    pass("--export-dynamic-symbol", format::sizedFreeSymbols);
    // Only for a strong reference. A weak one just tests whether jemalloc is present.
    if (symbols.importsAny(format::jemallocSymbols) && symbols.hasFunctionAmong(format::jemallocSymbols))
      add("jemalloc");
  }
  if (mayInterpose && !hasOwnOperators) {
    add("operators");
    pass("--export-dynamic-symbol", format::newSymbols);
    pass("--export-dynamic-symbol", format::deleteSymbols);
  } else {
    add("wrapped_operators");
    pass("--wrap", format::newSymbols);
    // Wrapped calls no longer make the linker take a definition from an archive.
    for (const char* name : format::newSymbols)
      if (symbols.definesAny(name)) pass("--undefined", name);
  }
  return arguments;
}

}  // namespace rhizome::translator
