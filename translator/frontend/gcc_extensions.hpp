// Two things that g++ accepts and Clang does not: a variable-length array with an initializer, and the functions of
// <math.h> in a constant expression. A file that Clang refuses is parsed again with whichever may help.
#pragma once

#include <map>
#include <set>

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

struct GccExtensions {
  using Position = std::pair<unsigned, unsigned>;

  /// For each file, the line and column of each error about such an array.
  std::map<std::string, std::set<Position>> initializedArrays;
  bool hasConstantMaths = false;

  bool operator==(const GccExtensions&) const = default;

  /// Adds the extension that `diagnostic` may call for.
  void learnFrom(const clang::Diagnostic& diagnostic);

  /// Changes what `compiler` will read, and keeps every line and column. It needs its file manager.
  void applyTo(clang::CompilerInstance& compiler) const;
};

}  // namespace rhizome::translator
