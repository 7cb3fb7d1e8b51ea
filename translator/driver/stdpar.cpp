// Finds the headers beside the translator's own folder.
#include "translator/driver/stdpar.hpp"

#include <filesystem>

#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

std::string headerFolder() {
  return (std::filesystem::path(translatorPath()).parent_path() / RHIZOME_INCLUDE_FROM_BIN).lexically_normal();
}

// The second folder may be /usr/include, which must not move ahead of libstdc++'s.
Words stdparFlags() { return {"-isystem", headerFolder() + "/rhizome/stdpar", "-idirafter", headerFolder()}; }

CompilerCommand withStdpar(CompilerCommand command) {
  command.flags = joined(stdparFlags(), command.flags);
  command.languageFlags = joined(stdparFlags(), command.languageFlags);
  return command;
}

int runOrThrow(const Words& words) {
  const Outcome outcome = runQuietly(words);
  if (outcome.status != 0) throw UserError(outcome.output);
  llvm::errs() << outcome.output;
  return 0;
}

bool hasRoots(const HostObject& object) {
  const llvm::StringSet<> defined = object.definedSymbols();
  return llvm::any_of(defined.keys(), [](llvm::StringRef symbol) {
    return symbol.starts_with("_ZN7rhizome6detail10kernelRoot") || symbol.starts_with("_ZN7rhizome6detail8typeRoot");
  });
}

std::string hostOnlyFileWarning(const std::string& source, llvm::StringRef errors) {
  std::string text =
      source + ": warning: any parallel algorithms of this file stay on the host, since it could not be translated\n";
  for (const llvm::StringRef line : llvm::split(errors, '\n'))
    if (const auto [position, message] = line.split("error: "); !message.empty())
      return text + (position.take_front(position.rfind(": ")) + ": note: " + message + "\n").str();
  return text;
}

}  // namespace rhizome::translator
