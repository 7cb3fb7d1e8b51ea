// Errors that have no place in a source file: a bad command line, a missing tool, an unreadable object.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

#include "translator/support/errors.hpp"

namespace rhizome::translator {

inline UserError commandError(const std::string& message) { return UserError{"rhizome-translate: error: " + message}; }

/// Throws what went wrong with `file`, if anything did.
inline void require(llvm::Error error, const std::string& file) {
  if (error) throw commandError(file + ": " + llvm::toString(std::move(error)));
}

template <class Value>
Value require(llvm::Expected<Value> value, const std::string& file) {
  require(value.takeError(), file);
  return std::move(*value);
}

}  // namespace rhizome::translator
