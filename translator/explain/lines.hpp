// The lines of the user's source at which something happens.
#pragma once

#include <map>
#include <set>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

class SourceLines {
 public:
  /// Adds the innermost line of the user's on the way to `instruction`. Returns whether there is one.
  bool add(const llvm::Instruction& instruction, const llvm::StringSet<>& userFiles);
  void add(const std::string& file, unsigned line) { lines_[file].insert(line); }
  /// " at sum.cpp:3,7 sum.hpp:12", or nothing.
  [[nodiscard]] std::string text() const;

 private:
  std::map<std::string, std::set<unsigned>> lines_;
};

/// What was found, in words, and where.
using Findings = std::map<std::string, SourceLines>;

}  // namespace rhizome::translator
