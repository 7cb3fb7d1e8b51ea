// Pairs the types that Clang describes with the host compiler's, in the debug information of its object.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/dwarf.hpp"

namespace rhizome::translator {

bool isClass(const format::Type& type);

/// The name of a member or a base, for messages.
std::string nameOfField(const format::Field& field, llvm::ArrayRef<format::Type> types);

struct FieldPairs {
  std::vector<llvm::DWARFDie> ofFields;  ///< For each of the type's fields; invalid if the host has no such field.
  std::vector<llvm::DWARFDie> hostOnly;
};

/// Pairs members by name, and bases in order. Virtual bases are left out.
FieldPairs pairFields(const format::Type& type, llvm::DWARFDie host);

/// The name of a member or a base, or of the variable that it captures if `isCapture`.
llvm::StringRef hostNameOf(llvm::DWARFDie field, bool isCapture);

/// Whether the class `host` is written where `closure` is. Several closures may be.
bool isWrittenAt(llvm::DWARFDie host, const ClosureOrigin& closure);

/// The same, to the column. clang++ gives none, and those of g++ are off if it was given preprocessed source.
bool hasColumnOf(llvm::DWARFDie host, const ClosureOrigin& closure);

/// Those of `classes` that may be `closure`, by their places.
std::vector<llvm::DWARFDie> writtenAt(std::vector<llvm::DWARFDie> classes, const ClosureOrigin& closure);

/// clang++ describes every element of a captured pack as it does the first.
bool repeatsEarlierField(const FieldPairs& pairs, std::size_t index);

/// Finds the host's closures by following members, pointers and template arguments on both sides at once.
class ClosureFinder {
 public:
  using Found = std::map<format::TypeId, llvm::DWARFDie>;

  explicit ClosureFinder(const ParsedSource& parsed);

  bool leadsToClosure(format::TypeId id) const { return id != format::none && leadsToClosure_[id]; }

  /// The closures that `id` leads to, if it is the host's type `host`. Empty if they show that it is not.
  std::optional<Found> find(format::TypeId id, llvm::DWARFDie host) const;

 private:
  using Visited = llvm::DenseSet<std::pair<format::TypeId, std::uint64_t>>;

  bool hasNameOf(format::TypeId id, llvm::DWARFDie host) const;
  bool follow(format::TypeId id, llvm::DWARFDie host, Visited& visited, Found& found) const;

  const ParsedSource& parsed_;
  std::vector<bool> leadsToClosure_;
};

}  // namespace rhizome::translator
