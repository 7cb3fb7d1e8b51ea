// A function's C variables: which values they hold, their names and their types.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "translator/emit/folding.hpp"
#include "translator/emit/namer.hpp"
#include "translator/emit/prelude.hpp"

namespace rhizome::translator {

/// The sign with which the operations on `values` need the fewest casts.
Sign preferredSign(llvm::ArrayRef<const llvm::Value*> values);

class Variables {
 public:
  Variables(const llvm::Function& function, Namer& namer, Prelude& prelude);

  bool isFolded(const llvm::Value& value) const { return folded_.contains(&value); }

  /// The variable, parameter or private array that holds `value`; null if there is none.
  const Expression* find(const llvm::Value& value) const;

  /// A temporary of the same type, to hold the next value of `variable`.
  Expression addSuccessor(const Expression& variable);

  /// By name, for all that need a declaration.
  const llvm::StringMap<std::string>& types() const { return types_; }

 private:
  Expression add(llvm::StringRef hint, std::string type, Sign sign);

  Namer& namer_;
  FoldedValues folded_;
  llvm::DenseMap<const llvm::Value*, Expression> holders_;
  llvm::StringMap<std::string> types_;
};

}  // namespace rhizome::translator
