// The front end marks each pointer through which an object that holds pointers enters or leaves untyped storage, such
// as an array of bytes. This reads those marks.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A mark is an `llvm.ptr.annotation` with this text, and a sum of `StorageMark`s in place of its line.
inline constexpr llvm::StringLiteral storageMarkText = "rhizome.storage";

enum StorageMark : unsigned {
  readsObject = 1,       ///< The code may read an object with pointers that is already in the storage.
  writesObject = 2,      ///< It may construct such an object there.
  exposesObject = 4,     ///< It casts a pointer to such an object to another type.
  holdsFunctions = 8,    ///< Some of the pointers are to functions.
  isInWideNumbers = 16,  ///< The storage was declared as numbers wider than a byte.
};

/// 0 if `value` is no such mark.
unsigned storageMarkOf(const llvm::Value& value);

void eraseStorageMarks(llvm::Module& module);

}  // namespace rhizome::translator
