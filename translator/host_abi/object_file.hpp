// Reads and edits the ELF files that the host's compiler and linker write.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/Object/ObjectFile.h>

#include <string>
#include <vector>

#include "translator/frontend/unit.hpp"

namespace rhizome::translator {

struct ObjectEdit {
  std::string units;  ///< The new contents of their section; if empty, the section is removed.
  /// Local symbols that become visible to the rest of the link, under their name and `suffix`.
  llvm::StringSet<> exported;
  std::string suffix;
  llvm::StringMap<std::string> replacedSections;  ///< New contents, by name. In a program they must keep their size.
  bool padVariables = false;                      ///< See "variable_padding.hpp".
  bool stripDebugInfo = false;
  bool stripSymbols = false;
  bool stripLocalSymbols = false;
};

class HostObject {
 public:
  /// Throws `UserError` if the file cannot be read.
  explicit HostObject(std::string path);

  const llvm::object::ObjectFile& file() const { return *binary_.getBinary(); }
  llvm::StringSet<> localSymbols() const;
  llvm::StringSet<> definedSymbols() const;
  bool hasSection(llvm::StringRef name) const;
  /// The contents of the section that holds the units; empty if there is none.
  llvm::StringRef unitBytes() const;
  std::vector<Unit> units(const std::string& nameInMessages) const;

  /// Replaces the file. This object goes on showing the old one.
  void rewrite(const ObjectEdit& edit);

 private:
  llvm::StringSet<> symbolsWithout(std::uint32_t flag) const;

  std::string path_;
  llvm::object::OwningBinary<llvm::object::ObjectFile> binary_;
};

}  // namespace rhizome::translator
