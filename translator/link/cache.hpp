// Keeps the results of translation, so that linking the same IR again skips the work.
//
// An entry's name is a hash of all that the result depends on, so none is ever stale. Entries are in the folder
// `rhizome-translate` of the user's cache. One that is missing, damaged or unwritable only costs a translation.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace rhizome::translator {

class CacheEntry {
 public:
  /// `inputs` are all that the result depends on, besides the translator itself.
  explicit CacheEntry(llvm::ArrayRef<llvm::StringRef> inputs);

  std::optional<std::string> load() const;

  /// Also removes the entries that were used least recently, if the cache has grown too large.
  void store(llvm::StringRef result) const;

 private:
  std::string path_;  ///< Empty if nothing can be cached.
};

}  // namespace rhizome::translator
