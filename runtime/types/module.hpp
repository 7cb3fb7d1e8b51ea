// The tables of each executable and shared library in the process, found by the address of a root.
#pragma once

#include <memory>
#include <optional>

#include "format/catalog.hpp"

namespace rhizome::runtime {

class Plans;
class Symbols;

/// One executable or shared library. It may be used from any thread.
class Module : public std::enable_shared_from_this<Module> {
 public:
  explicit Module(const format::Glue& glue);
  ~Module();

  [[nodiscard]] const format::Catalog& catalog() const { return catalog_; }
  /// Differs between builds whose tables differ.
  [[nodiscard]] std::uint64_t buildId() const { return buildId_; }
  /// Where the host keeps `symbol`; null for `format::none` and for what the host lacks.
  [[nodiscard]] void* address(format::SymbolId symbol) const;
  /// Where the host keeps a static. A constant that only the device has is found in the catalog itself.
  [[nodiscard]] std::uint64_t hostAddress(const format::Static& entry) const;
  [[nodiscard]] const Symbols& symbols() const { return *symbols_; }
  /// How to walk each type: as `program` uses it, or whole if that is null.
  [[nodiscard]] const Plans& plans(const format::Program* program) const;

 private:
  struct Cache;

  format::Catalog catalog_;
  void* const* addresses_;
  std::uint64_t buildId_;
  std::unique_ptr<Cache> cache_;
  std::unique_ptr<Symbols> symbols_;
};

/// What the translator says about one `detail::typeRoot` or `detail::kernelRoot`.
struct TypeHandle {
  std::shared_ptr<const Module> module;
  format::TypeId type = format::none;
  const format::Program* program = nullptr;  ///< Null unless it is a kernel.
};

/// Takes the address of a root. Gives nothing if the translator never saw it.
std::optional<TypeHandle> lookUpType(const void* root);
/// The same, but throws `Error` then.
TypeHandle findType(const void* root);

}  // namespace rhizome::runtime

extern "C" {
void rhizomeAddGlue(const rhizome::format::Glue* glue);
void rhizomeRemoveGlue(const rhizome::format::Glue* glue);
}
