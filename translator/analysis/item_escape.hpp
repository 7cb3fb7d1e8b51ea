// Finds the locals and the blocks from `new` that stay with their work-item. One escapes if its address may be stored
// anywhere but in those that stay, or be thrown, or be passed to a function without a body. The address is followed
// through integers and copied bytes too.
#pragma once

#include <llvm/ADT/SparseBitVector.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A string's short text lies beside a pointer, and any `char` might be a byte of that. This marks the steps to the
/// text for `ItemEscape`, while they can still be told by their functions. Expects that nothing is inlined yet.
void markShortStringTexts(llvm::Module& module);

/// Metadata on a local that stays with its work-item, and on a load of a pointer that leads only to what stays.
inline constexpr llvm::StringLiteral staysMetadata = "rhizome.stays";

class ItemEscape {
 public:
  /// Expects direct calls, and `allocate` and `release` not inlined. It is precise only where other calls are.
  explicit ItemEscape(llvm::Module& module);

  /// Whether `pointer` may lead to memory that stays with the item, and whether to any other.
  bool mayStay(const llvm::Value& pointer) const;
  bool mayBeShared(const llvm::Value& pointer) const;
  bool mustStay(const llvm::Value& pointer) const { return mayStay(pointer) && !mayBeShared(pointer); }

 private:
  /// Each local and each call of `allocate` is an object with two numbers: an even one, and the next for its short
  /// texts.
  using Targets = llvm::SparseBitVector<>;
  /// What an object holds, by the alias tag of the stores. A null tag may mean any of its bytes.
  using Contents = llvm::SmallMapVector<llvm::MDNode*, Targets, 2>;

  Targets of(const llvm::Value& value) const;
  void visit(llvm::Instruction& instruction);
  Targets resultOf(llvm::Instruction& instruction);
  Targets resultOfCall(llvm::CallBase& call);
  Targets objectOf(const llvm::Value& site);
  Targets load(const Targets& address, llvm::MDNode* tag);
  void store(const Targets& address, llvm::MDNode* tag, const Targets& value);
  void storeValue(const llvm::Value& pointer, llvm::MDNode* tag, const llvm::Value& value);
  void copy(const llvm::MemTransferInst& transfer);
  void escape(const Targets& targets);
  bool mayAlias(llvm::MDNode* first, llvm::MDNode* second);

  llvm::DenseMap<const llvm::Value*, Targets> targets_;  ///< For a function, of its result.
  llvm::DenseMap<const llvm::Value*, unsigned> objects_;
  std::map<unsigned, Contents> contents_;
  Targets shared_;  ///< What has escaped, and the memory that never was the item's.
  llvm::DenseMap<std::pair<llvm::MDNode*, llvm::MDNode*>, bool> aliases_;
  bool hasChanged_ = true;
};

}  // namespace rhizome::translator
