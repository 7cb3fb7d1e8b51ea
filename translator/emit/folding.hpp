// Chooses the instructions that are written inside the expression that uses them, with no variable of their own.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace rhizome::translator {

using FoldedValues = llvm::DenseSet<const llvm::Value*>;

/// A folded value has one use, in its own block or on an edge out of it. Folding never moves a load past a store.
FoldedValues chooseFolded(const llvm::Function& function);

/// Whether the user's source held `value` in a variable of its own.
bool isSourceVariable(const llvm::Value& value);

/// Whether `value` is the call of an `arg.NAME` declaration.
bool isKernelArgument(const llvm::Value& value);

}  // namespace rhizome::translator
