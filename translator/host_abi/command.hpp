// What a g++ or clang++ command line asks for.
#pragma once

#include "translator/support/process.hpp"

namespace rhizome::translator {

struct CompilerCommand {
  enum class Goal : std::uint8_t {
    Objects,
    Program,  ///< An executable or a shared library.
    PrecompiledHeader,
    Other,  ///< Preprocessing, assembly, a partial link, a question such as `--version`.
  };

  Goal goal = Goal::Other;
  Words launcher;  ///< What the compiler is run through, such as ccache.
  Words compiler;
  Words sources;         ///< The C++ ones.
  Words otherInputs;     ///< With the linker's options, whose order among them matters.
  Words flags;           ///< All but the inputs, `-c` and `-o`.
  Words languageFlags;   ///< Those that bear on the meaning of the program, as Clang takes them.
  Words toolchainFlags;  ///< Those that choose the standard, the ABI and the system's headers.
  std::string output;
  std::string dependencyFile;
  std::string linkDependencyFile;
  bool wantsDebugInfo = false;
  /// The linker's `-s` and `-x`. They are kept from it, because the translator reads the symbols before it strips them.
  bool stripsSymbols = false;
  bool stripsLocalSymbols = false;

  /// The launcher, the compiler, `flags` and `more`.
  Words with(const Words& more) const;
};

/// `words` begins with the compiler. Response files are expanded.
CompilerCommand parseCommand(const Words& launcher, const Words& words);

}  // namespace rhizome::translator
