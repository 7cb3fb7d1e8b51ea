// Combines the user's flags with fixed ones, and with the host compiler's include path.
#include "translator/frontend/invocation.hpp"

#include <clang/Basic/Version.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/Utils.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include "translator/frontend/clang.hpp"
#include "translator/frontend/header_overlay.hpp"

namespace rhizome::translator {
namespace {

constexpr const char* fixedFlags[] = {
    // Warnings are left to the host compiler.
    "-Wno-everything", "-D__RHIZOME_TRANSLATOR__", "-U_GLIBCXX_ASSERTIONS", "-D_GLIBCXX_ASSERTIONS",
    "-U_FORTIFY_SOURCE",
    // No pass runs here, but at -O2 the IR has what optimisers need: lifetimes, aliasing and inline bodies.
    "-O2", "-gline-tables-only", "-gcolumn-info", "-fno-discard-value-names",
    // DWARF 5 would add each file's checksum, and then any edit would change every kernel's IR.
    "-fdebug-default-version=4",
    // Otherwise file names would lose whatever they have in common with the working directory.
    "-fdebug-compilation-dir=.",
    // Checks become fault sites; kcfi and the vtable metadata say what an indirect call may reach.
    "-fsanitize=array-bounds,null,integer-divide-by-zero,kcfi",
    "-fno-sanitize-recover=array-bounds,null,integer-divide-by-zero", "-fno-sanitize-ignorelist", "-flto",
    "-fwhole-program-vtables", "-ffp-contract=off", "-fno-math-errno", "-fno-stack-protector",
    // An endless loop must stay one, so that a timeout reports it. LLVM would drop it, or all that leads to it.
    "-fno-finite-loops",
    // g++'s limits on constant evaluation are far higher than Clang's.
    "-fconstexpr-steps=1000000000", "-nostdinc", "-fsyntax-only", "-xc++"};

constexpr const char* roundEachHalfOperation[] = {"-Xclang", "-ffloat16-excess-precision=none"};

/// The host's search path, with Clang's own <stddef.h> and intrinsics in the place of the host compiler's.
void addSystemIncludes(const HostCompiler& host, std::vector<std::string>& words) {
  words.push_back("-isystem" + overlayFolder.str());
  for (const std::string& folder : host.systemIncludes) {
    if (llvm::sys::fs::exists(folder + "/stdarg.h")) {
      words.push_back("-isystem" + clang::driver::Driver::GetResourcesPath(RHIZOME_CLANG) + "/include");
      if (!host.isClang) words.push_back("-idirafter" + folder);
    } else {
      words.push_back("-isystem" + folder);
    }
  }
}

/// The Clang release whose symbol names are the host's. Constraints entered them with Clang 18 and g++ 14.
int matchingClangVersion(const HostCompiler& host) {
  if (host.isClang) return std::min(host.majorVersion, CLANG_VERSION_MAJOR);
  return host.abiVersion < 19 ? 17 : CLANG_VERSION_MAJOR;
}

std::vector<std::string> clangCommand(const Source& source) {
  const HostCompiler& host = source.host;
  std::vector<std::string> words{RHIZOME_CLANG, "-std=" + host.standard, "-ftemplate-depth=2048",
                                 host.sizedDeallocation ? "-fsized-deallocation" : "-fno-sized-deallocation",
                                 "-fclang-abi-compat=" + std::to_string(matchingClangVersion(host))};
  if (host.isClang) llvm::append_range(words, lambdaNumberingFlags);
  // Later compilers round an expression of `_Float16` once, at its end.
  if (!host.isClang && host.majorVersion < 13) llvm::append_range(words, roundEachHalfOperation);
  llvm::append_range(words, source.flags);
  llvm::append_range(words, fixedFlags);
  addSystemIncludes(host, words);
  words.push_back(source.path);
  return words;
}

}  // namespace

std::shared_ptr<clang::CompilerInvocation> createInvocation(const Source& source,
                                                            clang::DiagnosticsEngine& diagnostics) {
  const std::vector<std::string> words = clangCommand(source);
  const auto arguments = llvm::map_to_vector(words, [](const std::string& word) { return word.c_str(); });
  clang::CreateInvocationOptions options;
  options.Diags = &diagnostics;
  std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(arguments, options);
  // Each variant of a constructor or destructor is a function of its own, so that the passes meet no aliases.
  if (invocation) invocation->getCodeGenOpts().CXXCtorDtorAliases = false;
  return invocation;
}

}  // namespace rhizome::translator
