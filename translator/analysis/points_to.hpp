// Points-to analysis. It traces each pointer of a kernel to its origins, which are paths of pointers that start at the
// kernel's object or at a variable ("format/effects.hpp").
//
// A pointer is unknown if it is made from integers, or comes from a function without a body. If its offset cannot be
// bounded, it may point anywhere in its origin's memory.
#pragma once

#include "format/effects.hpp"
#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

/// How far a pointer is from where its origin points: from `low` to `high`, or anywhere.
struct Offsets {
  std::int64_t low = 0;
  std::int64_t high = 0;
  bool isBounded = true;

  static Offsets anywhere() { return {0, 0, false}; }
  bool operator==(const Offsets&) const = default;
};

/// Where a pointer, or the pointers in an aggregate, may lead.
struct PointsToSet {
  std::map<std::uint32_t, Offsets> origins;
  /// Memory that the host's objects do not reach: local and shared variables, constants, and blocks from `new`.
  llvm::SmallSetVector<llvm::Value*, 2> locals;
  bool isUnknown = false;

  /// Returns whether that added anything.
  bool add(const PointsToSet& more);
  /// The memory of an access of `size` bytes, by origin.
  llvm::SmallVector<format::Place, 2> places(std::uint64_t size) const;
};

/// `kernel` and the functions that it may call, leaving out the allocator.
FunctionSet functionsCalledFrom(llvm::Function& kernel);

class PointsTo {
 public:
  /// Whether to stop at the first write through an unknown pointer, after which most callers have no use for the rest.
  enum class Effort : std::uint8_t { WhileWritesAreKnown, Whole };

  explicit PointsTo(llvm::Function& kernel, Effort effort = Effort::WhileWritesAreKnown);

  bool areWritesKnown() const { return areWritesKnown_; }
  /// Those that the kernel may call, leaving out the allocator.
  const FunctionSet& functions() const { return functions_; }
  PointsToSet of(llvm::Value& pointer) const;

  struct Entry {
    format::Origin origin;
    bool isTyped = true;         ///< Every load that yields it has a pointer type in C++.
    bool leadsToItself = false;  ///< Pointers are loaded from it, and belong to the same origin.
  };
  /// The origins. Each comes after the one that holds its pointer.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  /// Stands for a local or a block that stays with the item, when it is not known which.
  llvm::Value& anyLocal() const { return *functions_.front(); }
  void restart();
  void visit(llvm::Instruction& instruction);
  void visitCall(llvm::CallBase& call);
  void visitWrite(llvm::Instruction& instruction, llvm::Value& destination);
  bool holdsNumbers(const PointsToSet& address) const;
  void markHoldsNumbers(const PointsToSet& address);
  PointsToSet resultOf(llvm::Instruction& instruction);
  PointsToSet loaded(llvm::LoadInst& load);
  /// The pointers in `size` bytes at `address`.
  PointsToSet beneath(const PointsToSet& address, std::uint64_t size, bool isTyped);
  PointsToSet contentsOf(llvm::Value& local) const;
  std::uint32_t intern(const format::Origin& origin, bool isTyped);
  void widen(PointsToSet& known, const PointsToSet& more) { hasChanged_ |= known.add(more); }

  FunctionSet functions_;
  llvm::DenseSet<const llvm::Value*> inBoundsIndexing_;
  std::vector<Entry> entries_;
  std::map<format::Origin, std::uint32_t> indices_;
  std::map<const llvm::Value*, PointsToSet> targets_;   ///< For a function, of its result.
  std::map<const llvm::Value*, PointsToSet> contents_;  ///< Of the pointers stored in each local.
  llvm::DenseSet<const llvm::Value*> numberHolders_;    ///< Locals that hold integers, which may be parts of a pointer.
  llvm::DenseSet<const llvm::LoadInst*> exactLoads_;
  llvm::DenseSet<const llvm::LoadInst*> widenedLoads_;  ///< Loads that turned out to read more than one place.
  bool hasChanged_ = false;
  bool needsRestart_ = false;
  bool areWritesKnown_ = true;
};

}  // namespace rhizome::translator
