// The translator's tables for each executable and shared library in the process. They are found by the address of a
// root: a variable that the public headers instantiate for each kernel or serialized type (`rhizome/detail/roots.hpp`).
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "format/catalog.hpp"

namespace rhizome::runtime {

class Plans;
class Symbols;

using TargetSet = std::set<format::TargetId>;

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
  /// The plans of all types: as `program` uses them, or with every member if that is null.
  [[nodiscard]] const Plans& plans(const format::Program* program) const;
  /// The plans for `serialize` and `compare`: with every member but the transient ones.
  [[nodiscard]] const Plans& valuePlans() const;
  /// See `format::Glue::listThreadLocals`.
  [[nodiscard]] format::ListArrays* threadLocalLister() const { return listThreadLocals_; }
  /// One of the catalog's programs, without what only targets outside `held` use. In its plans, a traversal
  /// reports those other targets with regions that have a `Plan::markedTarget`.
  [[nodiscard]] const format::Program& narrowed(const format::Program& program, const TargetSet& held) const;

 private:
  format::Catalog catalog_;
  std::vector<void*> addresses_;
  format::ListArrays* listThreadLocals_;
  std::uint64_t buildId_;
  std::unique_ptr<Symbols> symbols_;
  mutable std::mutex mutex_;  ///< Guards the plans, which are compiled on first use.
  mutable std::unique_ptr<Plans> ownedOnly_;
  mutable std::map<const format::Program*, std::unique_ptr<Plans>> plans_;
  mutable std::unique_ptr<Plans> ownedValues_;  ///< Null, like the next, if no member is transient.
  mutable std::unique_ptr<Plans> values_;
  mutable std::once_flag haveValuePlans_;
  mutable std::map<std::pair<const format::Program*, TargetSet>, format::Program> narrowed_;
};

/// The type, and for a kernel the program, that one `detail::typeRoot` or `detail::kernelRoot` stands for.
struct TypeHandle {
  std::shared_ptr<const Module> module;
  format::TypeId type = format::none;
  const format::Program* program = nullptr;  ///< Null unless it is a kernel.
};

/// Takes the address of a root. Gives nothing if the translator never saw it.
std::optional<TypeHandle> lookUpType(const void* root);
/// The same, but throws `Error` if the translator never saw it.
TypeHandle findType(const void* root);

}  // namespace rhizome::runtime

extern "C" {
void rhizomeAddGlue(const rhizome::format::Glue* glue);
void rhizomeRemoveGlue(const rhizome::format::Glue* glue);
}
