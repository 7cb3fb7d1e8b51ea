// Merges the units' type tables by key, and turns each unit's own ids into the catalog's.
#pragma once

#include <span>

#include "format/catalog.hpp"
#include "translator/frontend/unit.hpp"
#include "translator/pipeline/lower.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

class TableMerger {
 public:
  /// Fills in the types, roots and targets of `catalog`.
  TableMerger(std::span<const Unit> units, format::Catalog& catalog);

  [[nodiscard]] const std::vector<KernelRequest>& requests() const { return requests_; }
  /// For each of the catalog's roots, whether it is optional in every unit.
  [[nodiscard]] const std::vector<bool>& optionalRoots() const { return optionalRoots_; }

  /// Gives the managers and invokers in the linked IR their ids and their host symbols, and notes who makes each
  /// target.
  void annotateTargets(llvm::Module& module) const;

  /// The error if the compilers, or two files, disagree on the layout of a type that `pruned` still has; or none.
  [[nodiscard]] std::string layoutErrorIn(const format::Catalog& pruned) const;

 private:
  void addRequired(const Unit& unit);
  void addTargets(const Unit& unit);
  void addCompletions(std::span<const Unit> units, const llvm::StringSet<>& defined);
  void refuseDoubtfulTargets();
  /// Merges `seeds` and the types that they lead to. Returns the keys of those that another file defines differently.
  std::vector<std::string> addTypes(const Unit& unit, llvm::ArrayRef<format::TypeId> seeds);
  void addRoot(const UnitRoot& root, const Unit& unit);
  void mergeRoot(const UnitRoot& root, std::size_t index);
  /// Empty unless `type` leads to one whose layout is in doubt.
  [[nodiscard]] std::string doubtAbout(format::TypeId type) const;
  format::TypeId typeId(const Unit& unit, format::TypeId own);
  format::SymbolId symbolId(const std::string& symbol);

  format::Catalog& catalog_;
  std::vector<KernelRequest> requests_;
  llvm::StringMap<format::TypeId> typesByKey_;
  llvm::StringMap<format::SymbolId> symbolsByName_;
  llvm::StringMap<std::string> faults_;  ///< By key. They fail the link, if the type is kept.
  llvm::StringSet<> conflicts_;          ///< Of optional types. They only keep those from being copied.
  llvm::StringSet<> declared_;           ///< The keys of the types that are incomplete in some unit.
  llvm::StringMap<std::size_t> rootsBySymbol_;
  std::vector<bool> optionalRoots_;
  llvm::StringMap<format::TargetId> targetsByKey_;
};

}  // namespace rhizome::translator
