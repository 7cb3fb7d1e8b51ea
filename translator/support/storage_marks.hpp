// Marks on the pointers by which the user's code changes the type of memory that holds pointers.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A mark is an `llvm.ptr.annotation` with this text, and a sum of `StorageMark`s in place of its line.
inline constexpr llvm::StringLiteral storageMarkText = "rhizome.storage";

enum StorageMark : unsigned {
  readsObject = 1,       ///< The memory may be taken for an object with pointers that is there already.
  writesObject = 2,      ///< Such an object may be made in it.
  exposesObject = 4,     ///< It is such an object, which is about to be seen as something else.
  holdsFunctions = 8,    ///< Some of the pointers are to functions.
  isInWideNumbers = 16,  ///< The memory was known as numbers wider than a byte.
};

/// 0 if `value` is no such mark.
unsigned storageMarkOf(const llvm::Value& value);

void eraseStorageMarks(llvm::Module& module);

}  // namespace rhizome::translator
