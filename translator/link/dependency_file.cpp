// Linkers write one rule with a line for each input, and then an empty rule for each.
#include "translator/link/dependency_file.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

void dropTemporaryDependencies(const CompilerCommand& command) {
  const std::string& path = command.linkDependencyFile;
  if (!llvm::sys::fs::is_regular_file(path)) return;
  const std::string rules = readFile(path);
  const llvm::Regex temporary("/rhizome-[0-9a-f]{6}/[^/]*$");
  std::string kept;
  for (const llvm::StringRef line : llvm::split(rules, '\n')) {
    if (!temporary.match(line) || llvm::sys::fs::exists(line.trim(" \\:")))
      kept += line.str() + '\n';
    else if (!line.ends_with("\\") && kept.ends_with("\\\n"))
      kept += '\n';  // It was the rule's last line.
  }
  writeFile(path, kept);
}

}  // namespace rhizome::translator
