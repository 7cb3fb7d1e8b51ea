// Parses each conversion of a `printf` pattern, writes its value, and then pads it to its width.
#include "stdlib-cl/text/format.hpp"

#include "stdlib-cl/device.hpp"
#include "stdlib-cl/text/host_locale.hpp"
#include "stdlib-cl/text/write_real.hpp"

namespace rhizome::device {
namespace {

/// What follows one '%'.
struct Conversion {
  bool alignsLeft = false;
  bool padsWithZeros = false;
  bool isAlternative = false;
  bool groupsDigits = false;
  char positiveSign = '\0';
  int width = 0;
  int precision = -1;
  int integerBits = 32;
  bool isLongDouble = false;
  char letter = '\0';
};

int readCount(const char*& pattern, std::va_list values) {
  if (*pattern == '*') {
    ++pattern;
    return va_arg(values, int);
  }
  int count = 0;
  for (; isDigit(*pattern); ++pattern) count = count * 10 + (*pattern - '0');
  return count;
}

bool readFlag(char flag, Conversion& conversion) {
  switch (flag) {
    case '-': conversion.alignsLeft = true; return true;
    case '0': conversion.padsWithZeros = true; return true;
    case '#': conversion.isAlternative = true; return true;
    case '+':
    case ' ': conversion.positiveSign = std::max(conversion.positiveSign, flag); return true;  // '+' wins.
    case '\'': conversion.groupsDigits = true; return true;
    default: return false;
  }
}

bool readSize(char size, Conversion& conversion) {
  switch (size) {
    case 'h': conversion.integerBits /= 2; return true;
    case 'L': conversion.isLongDouble = true; [[fallthrough]];
    case 'l':
    case 'j':
    case 'z':
    case 't': conversion.integerBits = 64; return true;
    default: return false;
  }
}

Conversion readConversion(const char*& pattern, std::va_list values) {
  Conversion conversion;
  while (readFlag(*pattern, conversion)) ++pattern;
  conversion.width = readCount(pattern, values);
  if (conversion.width < 0) {
    conversion.alignsLeft = true;
    conversion.width = -conversion.width;
  }
  if (*pattern == '.') conversion.precision = readCount(++pattern, values);
  while (readSize(*pattern, conversion)) ++pattern;
  conversion.letter = *pattern++;
  return conversion;
}

/// Writes one conversion, and then pads it.
class Field {
 public:
  Field(Writer& out, const Conversion& conversion) : out_(out), conversion_(conversion), start_(out.length()) {}

  bool write(std::va_list values) {
    const char letter = conversion_.letter;
    if (conversion_.groupsDigits) requireDecimalPoint(/*mayGroupDigits=*/true);
    switch (letter) {
      case 'd':
      case 'i':
      case 'u':
      case 'o':
      case 'x':
      case 'X':
      case 'b':
      case 'B':
      case 'p':
        writeInteger(isWide() || letter == 'p' ? va_arg(values, std::uint64_t) : va_arg(values, unsigned));
        break;
      case 'f':
      case 'F':
      case 'e':
      case 'E':
      case 'g':
      case 'G':
      case 'a':
      case 'A':
        writeFloating(conversion_.isLongDouble ? static_cast<double>(va_arg(values, long double))
                                               : va_arg(values, double));
        break;
      case 'c':
        if (!writeCharacter(va_arg(values, int))) return false;
        break;
      case 's':
        if (!writeString(va_arg(values, const char*))) return false;
        break;
      case 'n': storeLength(va_arg(values, char*)); return true;
      case '%': out_.put('%'); return true;
      default: rhizomeFault("a printf pattern has a conversion that standard C does not define");
    }
    if (isUpper(letter)) out_.capitalizeFrom(start_);
    pad();
    return true;
  }

 private:
  static constexpr std::size_t nowhere = ~std::size_t{0};

  bool isWide() const { return conversion_.integerBits == 64; }

  void writeSign(bool isNegative) {
    if (isNegative || conversion_.positiveSign) out_.put(isNegative ? '-' : conversion_.positiveSign);
  }

  void writeInteger(std::uint64_t value) {
    const int letter = toLower(conversion_.letter);
    const bool isPointer = letter == 'p';
    if (isPointer && value == 0) return out_.put("(nil)");
    const std::uint64_t mask = ~std::uint64_t{0} >> (isPointer ? 0 : 64 - conversion_.integerBits);
    const bool isSigned = letter == 'd' || letter == 'i';
    const bool isNegative = isSigned && (value & mask) > mask / 2;
    value = (isNegative ? -value : value) & mask;
    if (isSigned || isPointer) writeSign(isNegative);

    const unsigned base = letter == 'x' || isPointer ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    int digits = conversion_.precision < 0 ? 1 : conversion_.precision;
    if (conversion_.isAlternative || isPointer) {
      if (base == 8) digits = std::max(digits, (static_cast<int>(std::bit_width(value)) + 2) / 3 + 1);
      if ((base == 16 || base == 2) && value != 0) out_.put(base == 16 ? "0x" : "0b");
    }
    if (conversion_.precision < 0) zerosAt_ = out_.length();
    out_.putNumber(value, base, digits);
  }

  void writeFloating(double real) {
    requireDecimalPoint();
    const Binary value = Binary::of(real);
    const int letter = toLower(conversion_.letter);
    writeSign(value.isNegative());
    if (value.isFinite()) {
      if (letter == 'a') out_.put("0x");
      zerosAt_ = out_.length();
    }
    const Notation notation = letter == 'f'   ? Notation::Fixed
                              : letter == 'e' ? Notation::Scientific
                              : letter == 'g' ? Notation::General
                                              : Notation::Hexadecimal;
    writeReal(out_, value, notation, conversion_.precision, conversion_.isAlternative);
  }

  bool writeCharacter(int c) {
    if (isWide() && !isBetween(c, 0, 127)) return false;
    out_.put(static_cast<char>(c));
    return true;
  }

  bool writeString(const char* text) {
    const std::size_t limit = conversion_.precision < 0 ? nowhere : conversion_.precision;
    if (!text && limit >= sizeof "(null)" - 1) out_.put("(null)");
    for (std::size_t index = 0; text && index < limit; ++index) {
      const int c = isWide() ? reinterpret_cast<const wchar_t*>(text)[index] : static_cast<unsigned char>(text[index]);
      if (c == 0) break;
      if (!writeCharacter(c)) return false;
    }
    return true;
  }

  void storeLength(char* target) const {
    for (int bit = 0; bit < conversion_.integerBits; bit += 8) *target++ = static_cast<char>(start_ >> bit);
  }

  void pad() {
    const std::size_t end = start_ + conversion_.width;
    if (out_.length() >= end) return;
    const bool withZeros = conversion_.padsWithZeros && !conversion_.alignsLeft && zerosAt_ != nowhere;
    const std::size_t position = conversion_.alignsLeft ? out_.length() : withZeros ? zerosAt_ : start_;
    out_.insert(position, end - out_.length(), withZeros ? '0' : ' ');
  }

  Writer& out_;
  Conversion conversion_;
  std::size_t start_;
  std::size_t zerosAt_ = nowhere;  ///< Where the flag '0' pads.
};

}  // namespace

[[gnu::noinline]] bool writeFormatted(Writer& out, const char* pattern, std::va_list values) {
  while (const char c = *pattern++) {
    if (c != '%')
      out.put(c);
    else if (!Field(out, readConversion(pattern, values)).write(values))
      return false;
  }
  return true;
}

}  // namespace rhizome::device
