// Traces each pointer of a kernel to its origins: the paths that lead to it from the kernel's object, or from a
// variable.
//
// A pointer that is made from numbers, in one piece or in several, or that comes from code without a body, is unknown.
// One whose offset is not proved may be anywhere in what its origin points into.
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
struct Targets {
  std::map<std::uint32_t, Offsets> origins;
  /// Memory that the host's objects do not reach: local and shared variables, constants, and blocks from `new`.
  llvm::SmallSetVector<llvm::Value*, 2> locals;
  bool isUnknown = false;

  /// Returns whether that added anything.
  bool add(const Targets& more);
  /// The memory of an access of `size` bytes, by origin.
  llvm::SmallVector<format::Place, 2> places(std::uint64_t size) const;
};

/// `kernel` and the functions that it may call, leaving out the allocator.
FunctionSet functionsCalledFrom(llvm::Function& kernel);

class Origins {
 public:
  /// Whether to go on once the kernel is seen to write through a pointer that cannot be traced.
  enum class Effort : std::uint8_t { WhileWritesAreKnown, Whole };

  explicit Origins(llvm::Function& kernel, Effort effort = Effort::WhileWritesAreKnown);

  bool areWritesKnown() const { return areWritesKnown_; }
  /// Those that the kernel may call, leaving out the allocator.
  const FunctionSet& functions() const { return functions_; }
  Targets of(llvm::Value& pointer) const;

  struct Entry {
    format::Origin origin;
    bool isTyped = true;         ///< Every load that yields it is of a pointer as such.
    bool leadsToItself = false;  ///< Pointers are loaded from it, and so are beneath the same holder.
  };
  /// Each follows its holder's.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void restart();
  void visit(llvm::Instruction& instruction);
  void visitCall(llvm::CallBase& call);
  void visitWrite(llvm::Instruction& instruction, llvm::Value& destination);
  bool holdsNumbers(const Targets& address) const;
  void noteNumbers(const Targets& address);
  Targets resultOf(llvm::Instruction& instruction);
  Targets loaded(llvm::LoadInst& load);
  /// The pointers in `size` bytes at `address`.
  Targets beneath(const Targets& address, std::uint64_t size, bool isTyped);
  Targets contentsOf(llvm::Value& local) const;
  std::uint32_t intern(const format::Origin& origin, bool isTyped);
  void widen(Targets& known, const Targets& more) { hasChanged_ |= known.add(more); }

  FunctionSet functions_;
  llvm::DenseSet<const llvm::Value*> boundedSteps_;
  std::vector<Entry> entries_;
  std::map<format::Origin, std::uint32_t> indices_;
  std::map<const llvm::Value*, Targets> targets_;     ///< A function's are those of its result.
  std::map<const llvm::Value*, Targets> contents_;    ///< Of locals.
  llvm::DenseSet<const llvm::Value*> numberHolders_;  ///< Locals with numbers that may be pieces of a pointer.
  llvm::DenseSet<const llvm::LoadInst*> exactLoads_;
  llvm::DenseSet<const llvm::LoadInst*> roamingLoads_;  ///< They seemed to read one word, and then read others.
  bool hasChanged_ = false;
  bool needsRestart_ = false;
  bool areWritesKnown_ = true;
};

}  // namespace rhizome::translator
