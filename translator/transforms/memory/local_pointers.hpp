// Points-to analysis for a work-item's own locals. It follows their addresses through calls, through other locals and
// through integers, to find the locals that nothing but the item's own loads and stores can reach.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The offsets `start + n * stride` for all integers n. A stride of 0 gives one offset.
struct StridedOffsets {
  std::int64_t start = 0;
  std::uint64_t stride = 0;

  auto operator<=>(const StridedOffsets&) const = default;
};

bool mayOverlap(StridedOffsets left, std::uint64_t leftSize, StridedOffsets right, std::uint64_t rightSize);

/// The addresses that a value of any type may hold, in whole or in part.
struct LocalTargets {
  llvm::SmallMapVector<llvm::Value*, StridedOffsets, 2> objects;  ///< Locals and item variables.
  bool mayBeOther = false;                                        ///< Anything else but zero.

  /// Returns whether that added anything.
  bool add(const LocalTargets& more);
};

/// Expects direct calls. The analysis is context-insensitive and flow-insensitive. Its time can be cubic, so it has a
/// budget. If that runs out, every local escapes.
class LocalPointers {
 public:
  explicit LocalPointers(llvm::Module& module);

  LocalTargets of(llvm::Value& value) const;
  /// Whether its address may get into other memory, an atomic operation, a built-in, or arithmetic on its bits.
  bool escapes(llvm::Value& object) const { return hasGivenUp() || escaped_.contains(&object); }

 private:
  /// The bytes of an object that some store writes.
  using Cell = std::pair<StridedOffsets, std::uint64_t>;

  bool hasGivenUp() const;
  void visit(llvm::Instruction& instruction);
  void visitStore(llvm::StoreInst& store);
  void visitCall(llvm::CallBase& call);
  LocalTargets loaded(llvm::LoadInst& load);
  LocalTargets stepped(llvm::GetElementPtrInst& step);
  void checkDistance(llvm::Instruction& distance);
  void escapeOperands(llvm::Instruction& instruction);
  void escape(const LocalTargets& targets);
  void widen(llvm::Value& value, const LocalTargets& more) { hasChanged_ |= merge(targets_[&value], more); }
  bool merge(LocalTargets& targets, const LocalTargets& more);

  llvm::DenseMap<llvm::Value*, LocalTargets> targets_;  ///< For a function, of its result.
  llvm::DenseMap<llvm::Value*, std::map<Cell, LocalTargets>> contents_;
  llvm::DenseSet<llvm::Value*> escaped_;
  llvm::SetVector<llvm::Instruction*> distances_;
  bool hasChanged_ = true;
  std::uint64_t steps_ = 0;
};

}  // namespace rhizome::translator
