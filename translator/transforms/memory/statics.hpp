// Gives each variable and constant of the program a fixed address in the buffer.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Shared by the kernels of a program, so that an address means the same to all of them.
class StaticLayout {
 public:
  explicit StaticLayout(format::Catalog& catalog) : catalog_(catalog) {}

  /// Expects a module with only what its kernel needs. Leaves addresses in place of its globals, except those of a
  /// work-item or a group. Returns their indices in `Catalog::statics`.
  std::vector<std::uint32_t> place(llvm::Module& module);

 private:
  std::uint32_t indexOf(llvm::GlobalVariable& variable);

  format::Catalog& catalog_;
  std::map<std::string, std::uint32_t> indices_;
};

/// The catalog's id for the host's copy of `object`, added if it is new; `format::none` if the host has no copy.
format::SymbolId hostSymbolId(format::Catalog& catalog, const llvm::GlobalObject& object);

/// The catalog's id for the type key on `object`.
format::TypeId typeIdOf(const format::Catalog& catalog, const llvm::GlobalObject& object);

/// Its `format::Static::name`.
std::string nameOfStatic(const llvm::GlobalVariable& variable);

}  // namespace rhizome::translator
