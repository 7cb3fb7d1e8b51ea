// What only a host has, such as files and threads, and what a kernel can do without it.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace rhizome::translator {

struct HostFacility {
  llvm::StringLiteral names;  ///< A regular expression for the `briefSpelling` of what needs it.
  llvm::StringLiteral what;   ///< Follows "needs".
  llvm::StringLiteral wayOut;
};

/// The one that the library's function or variable of this name needs; null if none is known.
const HostFacility* facilityNeededBy(llvm::StringRef name);

}  // namespace rhizome::translator
