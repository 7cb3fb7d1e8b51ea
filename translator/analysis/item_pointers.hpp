// Finds the pointers that may hold an address in item memory ("format/item_memory.hpp"), in optimised code. It relies
// on what "item_escape.hpp" has proved: that no such address is ever stored in memory that others can see.
#pragma once

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

class ItemPointers {
 public:
  /// `functions` are all that may see such an address. `locals` will be moved to item memory.
  ItemPointers(const FunctionSet& functions, llvm::ArrayRef<llvm::Value*> locals);

  bool mayBeItemMemory(const llvm::Value& pointer) const { return (of(pointer) & item) != 0; }
  bool isItemMemory(const llvm::Value& pointer) const { return of(pointer) == item; }

 private:
  /// A set of the following.
  using Memories = unsigned;
  static constexpr Memories shared = 1;
  static constexpr Memories own = 2;  ///< Other locals, stacks and item variables.
  static constexpr Memories item = 4;
  static constexpr Memories any = shared | own | item;

  Memories of(const llvm::Value& value) const;
  Memories ofOperands(const llvm::Instruction& instruction) const;
  Memories ofResult(const llvm::Instruction& instruction) const;
  void visit(const llvm::Instruction& instruction);
  void widen(const llvm::Value& value, Memories more);

  llvm::DenseMap<const llvm::Value*, Memories> memories_;  ///< For a function, of its result.
  bool hasChanged_ = true;
};

}  // namespace rhizome::translator
