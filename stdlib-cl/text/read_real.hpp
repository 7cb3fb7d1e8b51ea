// Text as floating-point numbers, correctly rounded. The caller reads the sign, and any "0x".
#pragma once

#include <algorithm>

#include "stdlib-cl/text/binary.hpp"
#include "stdlib-cl/text/decimal.hpp"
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

/// The digits and the point of a number, given one at a time.
class RealDigits {
 public:
  explicit RealDigits(bool isHexadecimal)
      : isHexadecimal_(isHexadecimal), room_(isHexadecimal ? 15 : Decimal::decisiveDigits) {}

  /// Returns false, and changes nothing, unless `c` continues them.
  bool take(int c);
  bool isEmpty() const { return !hasDigits_; }
  /// Applies the exponent that follows them. The result has no `end`.
  ParsedReal round(std::int64_t exponent, BinaryFormat format);

 private:
  Decimal number_;
  std::int64_t exponent_ = 0;
  bool isHexadecimal_;
  int room_;
  bool hasDigits_ = false;
  bool hasPoint_ = false;
  bool isCut_ = false;
};

constexpr std::int64_t appendToExponent(std::int64_t exponent, int digit) {
  constexpr std::int64_t beyondAnyText = std::int64_t{1} << 48;
  return std::min(exponent * 10 + (digit - '0'), beyondAnyText);
}

/// Reads "inf", "infinity", "nan" or "nan(...)".
ParsedReal readNonFinite(Reader text, BinaryFormat format);
ParsedReal readFinite(Reader text, BinaryFormat format, RealSyntax syntax);

}  // namespace rhizome::device
