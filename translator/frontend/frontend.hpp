// From one C++ source file to LLVM IR, type tables and roots, as the host compiler would see them.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <map>
#include <memory>
#include <optional>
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

/// clang++ names most lambdas in the order in which it happens to emit them. As the host of SYCL code it numbers them
/// in source order instead, and defines a macro.
inline constexpr const char* lambdaNumberingFlags[] = {"-Xclang", "-fsycl-is-host", "-USYCL_LANGUAGE_VERSION"};

/// Names a closure type from one parse of a file to the next.
struct ClosureId {
  std::uint64_t location = 0;
  unsigned instance = 0;  ///< A lambda in a template has many types.

  auto operator<=>(const ClosureId&) const = default;
};

/// How the host compiler lays out a closure, in bytes.
struct ClosureLayout {
  struct Capture {
    std::uint32_t field = format::none;  ///< Its index among Clang's captures, if Clang has it too.
    std::string name;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    bool operator==(const Capture&) const = default;
  };

  std::vector<Capture> captures = {};  ///< By offset.
  std::uint64_t size = 0;
  std::uint64_t extraAlignment = 1;  ///< Of the captures that only the host has.
  bool extrasArePod = true;          ///< Whether they leave the closure's tail padding its own.
  std::size_t clangCount = 0;        ///< How many captures Clang has.

  bool operator==(const ClosureLayout&) const = default;
};

using ClosureLayouts = std::map<ClosureId, ClosureLayout>;

/// Follows the name of a captured pack, in the names of its elements: "rows...[1]".
inline constexpr std::string_view packElementMark = "...";

struct Source {
  std::string path;
  std::vector<std::string> flags;  ///< Those of the user's flags that bear on the meaning of the program.
  HostCompiler host;
  std::string uniqueSuffix;      ///< Makes this file's internal names unique in the program.
  bool allKernels = false;       ///< Also take the kernel classes that no launch names.
  ClosureLayouts closures = {};  ///< Taken instead of Clang's own, as far as that is possible.
  bool stdpar = false;           ///< It has the headers that take over the standard's parallel algorithms.
  /// Whether the host keeps a target inside its `std::function`, by `ParsedSource::traitNumbers`.
  std::map<unsigned, bool> inlineTargets = {};
};

struct ClosureOrigin {
  ClosureId id;
  std::string file;  ///< Without folders.
  /// Lines and columns: from the capture list to the start of the body, with any macro call around them. Compilers name
  /// some place in between.
  std::pair<unsigned, unsigned> first;
  std::pair<unsigned, unsigned> last;
};

/// Where a described class or enum is written.
struct TypeOrigin {
  std::string identifier;  ///< Without scopes or template arguments.
  std::string position;    ///< "file:line:column".
  std::optional<ClosureOrigin> closure = {};
};

struct ParsedSource {
  /// Its bitcode is still empty. Its symbols, like those in the IR's metadata, are the names that the host compiler is
  /// expected to use.
  Unit unit;
  std::unique_ptr<llvm::Module> module;
  std::vector<TypeOrigin> origins;  ///< One for each type.
  /// For each target of a `std::function`: names it from one parse to the next. `format::none` for a `std::any`'s.
  std::vector<unsigned> traitNumbers;
  std::vector<std::string> userFiles;
  llvm::StringSet<> optionalHostFunctions;  ///< Among the unit's symbols: see `HostFunction::isOptional`.
};

/// Throws `UserError` with Clang's diagnostics.
ParsedSource parseSource(const Source& source, llvm::LLVMContext& context);

}  // namespace rhizome::translator
