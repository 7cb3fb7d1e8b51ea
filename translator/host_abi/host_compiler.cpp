// Preprocesses a one-line file, and reads the compiler's macros and include path from the output.
#include "translator/host_abi/host_compiler.hpp"

#include <llvm/Support/FileSystem.h>

#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// 0 if `-dM` did not list the macro.
int valueOfMacro(llvm::StringRef listing, const std::string& name) {
  int value = 0;
  listing.split("#define " + name + " ").second.consumeInteger(10, value);
  return value;
}

std::string standardOf(llvm::StringRef listing) {
  const int date = valueOfMacro(listing, "__cplusplus");
  const char* year = date > 202302 ? "26" : date > 202002 ? "23" : date > 201703 ? "20" : date > 201402 ? "17" : "14";
  return std::string(valueOfMacro(listing, "__STRICT_ANSI__") ? "c++" : "gnu++") + year;
}

}  // namespace

HostCompiler identifyCompiler(const CompilerCommand& command) {
  const TemporaryFolder folder;
  Words question = command.compiler;
  llvm::append_range(question, command.toolchainFlags);
  writeFile(folder.file("probe.cpp"), "#include <cstddef>\n");
  llvm::append_range(question,
                     Words{"-E", "-dM", "-Wp,-v", "-xc++", folder.file("probe.cpp"), "-o", folder.file("macros")});
  const Outcome answer = runQuietly(question);
  if (answer.status != 0) throw UserError(llvm::StringRef(answer.output).rtrim().str());

  const std::string macros = readFile(folder.file("macros"));
  if (!valueOfMacro(macros, "__GLIBCXX__"))
    throw commandError("Rhizome needs libstdc++, not libc++ or another standard library");
  if (!valueOfMacro(macros, "__LP64__")) throw commandError("Rhizome needs a 64-bit target");

  HostCompiler host;
  host.isClang = valueOfMacro(macros, "__clang__") != 0;
  host.majorVersion = valueOfMacro(macros, host.isClang ? "__clang_major__" : "__GNUC__");
  host.abiVersion = valueOfMacro(macros, "__GXX_ABI_VERSION") - 1000;
  host.standard = standardOf(macros);
  host.sizedDeallocation = valueOfMacro(macros, "__cpp_sized_deallocation") != 0;
  // The headings of the search list are translated, but its lines are not.
  for (const llvm::StringRef line : llvm::split(answer.output, '\n'))
    if (line.starts_with(" ") && llvm::sys::fs::is_directory(line.trim()))
      host.systemIncludes.push_back(line.trim().str());
  return host;
}

}  // namespace rhizome::translator
