// Keeps what translation adds to a link, so that linking the same IR again skips the work.
//
// An entry's name is a hash of all that the result depends on, so none is ever stale. Entries are in the folder
// `rhizome-translate` of the user's cache. One that is missing, damaged or unwritable only costs a translation.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

#include "format/item_state.hpp"

namespace rhizome::translator {

struct LinkOptions {
  bool explains;   ///< Each kernel is described on the standard error.
  bool sanitizes;  ///< Even if no unit was compiled with `--sanitize`.
};

struct LinkTranslation {
  std::string glueObject;
  std::string messages;  ///< Warnings and explanations, which each link prints.
  bool needsInterposer = false;
  format::ItemStateUse itemState = {};  ///< Of all kernels together.
};

/// The cache's entry for one link.
class LinkCache {
 public:
  /// `units` are the program's encoded units.
  LinkCache(llvm::StringRef units, LinkOptions options);

  std::optional<LinkTranslation> load() const;

  /// Also removes the entries that were used least recently, if the cache has grown too large.
  void store(const LinkTranslation& translation) const;

 private:
  std::string path_;  ///< Empty if nothing can be cached.
};

}  // namespace rhizome::translator
