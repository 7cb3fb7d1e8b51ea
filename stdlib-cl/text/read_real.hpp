// Text as floating-point numbers, correctly rounded. The caller reads the sign, and any "0x".
#pragma once

#include "stdlib-cl/text/binary.hpp"
#include "stdlib-cl/text/reader.hpp"

namespace rhizome::device {

struct RealSyntax {
  bool isHexadecimal = false;
  bool allowsExponent = true;
  bool needsExponent = false;
};

struct ParsedReal {
  const char* end = nullptr;  ///< Null if the text starts with no number.
  std::uint64_t magnitude = 0;
  /// It became infinite, or it is below the normal numbers and lost digits.
  bool isOutOfRange = false;
};

/// Reads "inf", "infinity", "nan" or "nan(...)".
ParsedReal readNonFinite(Reader text, BinaryFormat format);
ParsedReal readFinite(Reader text, BinaryFormat format, RealSyntax syntax);

}  // namespace rhizome::device
