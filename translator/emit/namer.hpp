// The one place where identifiers are made: legal, distinct, close to the source's, and none of OpenCL's own.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace rhizome::translator {

/// Copy a namer to open an inner scope. The copy avoids the names that were given out before.
class Namer {
 public:
  /// `hint` is any text: the name of an IR value ("depth.0.i"), or a C++ name ("ns::Grid<int>::at").
  std::string unique(llvm::StringRef hint);

 private:
  llvm::StringMap<unsigned> taken_;  ///< With the last number that was appended to each.
};

}  // namespace rhizome::translator
