// From one C++ source file to LLVM IR, type tables and roots, as the host compiler would see them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "translator/frontend/unit.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace rhizome::translator {

/// The compiler that builds the user's program, whose headers, layouts and symbol names the front end follows.
struct HostCompiler {
  bool isClang = false;
  int majorVersion = 0;
  int abiVersion = 0;    ///< g++'s `-fabi-version`.
  std::string standard;  ///< As `-std=` spells it.
  bool sizedDeallocation = true;
  std::vector<std::string> systemIncludes;
};

struct Source {
  std::string path;
  std::vector<std::string> flags;  ///< Those of the user's flags that bear on the meaning of the program.
  HostCompiler host;
  std::string uniqueSuffix;  ///< Makes this file's internal names unique in the program.
  bool allKernels = false;   ///< Also take the kernel classes that no launch names.
};

/// Where a described class or enum is written.
struct TypeOrigin {
  std::string identifier;  ///< Without scopes or template arguments.
  std::string position;    ///< "file:line:column".
};

struct ParsedSource {
  /// Its bitcode is still empty. Its symbols, like those in the IR's metadata, are the names that the host compiler is
  /// expected to use.
  Unit unit;
  std::unique_ptr<llvm::Module> module;
  std::vector<TypeOrigin> origins;  ///< One for each type.
  std::vector<std::string> userFiles;
};

/// Throws `UserError` with Clang's diagnostics.
ParsedSource parseSource(const Source& source, llvm::LLVMContext& context);

}  // namespace rhizome::translator
