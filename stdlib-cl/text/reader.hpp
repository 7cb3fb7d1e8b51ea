// A place in text that is being parsed. Copy it to look ahead.
#pragma once

#include "stdlib-cl/text/characters.hpp"

namespace rhizome::device {

struct Reader {
  const char* position;
  const char* end = nullptr;  ///< Null if only a '\0' ends the text.

  char peek() const { return position == end ? '\0' : *position; }

  /// Steps over `wanted`, which is in lower case, if it comes next in either case.
  bool take(char wanted) {
    if (toLower(peek()) != wanted) return false;
    ++position;
    return true;
  }

  bool take(const char* word) {
    Reader ahead = *this;
    for (; *word; ++word)
      if (!ahead.take(*word)) return false;
    *this = ahead;
    return true;
  }

  /// Returns whether it was a minus.
  bool takeSign() { return !take('+') && take('-'); }

  void skipSpace() {
    while (isSpace(peek())) ++position;
  }
};

}  // namespace rhizome::device
