// Parses each conversion of a `printf` pattern, writes its value, and then pads it to its width.
#include "stdlib-cl/text/format.hpp"

#include "stdlib-cl/device.hpp"
#include "stdlib-cl/text/host_locale.hpp"
#include "stdlib-cl/text/write_real.hpp"

namespace rhizome::device {

// The translator follows the noted patterns to literals. It makes the answer a constant, with a bit for each character
// that their conversions have.
void notePattern(const char* pattern) noexcept asm("rhizome.notePattern");
std::uint64_t patternCharacters(unsigned word) noexcept asm("rhizome.patternCharacters");

namespace {

/// Whether `character` is one of `Choices`. It is false at compile time for those that no pattern has, so a kernel gets
/// only the code for its own conversions.
template <char... Choices>
bool is(char character) {
  return (((patternCharacters(Choices / 64) >> Choices % 64 & 1) != 0 && character == Choices) || ...);
}

/// What follows one '%'.
struct Conversion {
  bool alignsLeft = false;
  bool padsWithZeros = false;
  bool isAlternative = false;
  bool groupsDigits = false;
  bool showsPlus = false;
  bool leavesRoomForSign = false;
  int width = 0;
  int precision = -1;
  int integerBits = 32;
  bool isLongDouble = false;
  char letter = '\0';
};

int readCount(const char*& pattern, std::va_list values) {
  if (is<'*'>(*pattern)) {
    ++pattern;
    return va_arg(values, int);
  }
  int count = 0;
  for (; isDigit(*pattern); ++pattern) count = count * 10 + (*pattern - '0');
  return count;
}

bool readFlag(char flag, Conversion& conversion) {
  conversion.alignsLeft |= is<'-'>(flag);
  conversion.padsWithZeros |= is<'0'>(flag);
  conversion.isAlternative |= is<'#'>(flag);
  conversion.groupsDigits |= is<'\''>(flag);
  conversion.showsPlus |= is<'+'>(flag);
  conversion.leavesRoomForSign |= is<' '>(flag);
  return is<'-', '0', '#', '\'', '+', ' '>(flag);
}

bool readSize(char size, Conversion& conversion) {
  if (is<'h'>(size)) conversion.integerBits /= 2;
  if (is<'L', 'l', 'j', 'z', 't'>(size)) conversion.integerBits = 64;
  conversion.isLongDouble |= is<'L'>(size);
  return is<'h', 'L', 'l', 'j', 'z', 't'>(size);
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
    if (is<'d', 'i', 'u', 'o', 'x', 'X', 'b', 'B', 'p'>(letter)) {
      writeInteger(isWide() || is<'p'>(letter) ? va_arg(values, std::uint64_t) : va_arg(values, unsigned));
    } else if (is<'f', 'F', 'e', 'E', 'g', 'G', 'a', 'A'>(letter)) {
      writeFloating(conversion_.isLongDouble ? static_cast<double>(va_arg(values, long double))
                                             : va_arg(values, double));
    } else if (is<'c'>(letter)) {
      if (!writeCharacter(va_arg(values, int))) return false;
    } else if (is<'s'>(letter)) {
      if (!writeString(va_arg(values, const char*))) return false;
    } else if (is<'n', '%'>(letter)) {
      is<'n'>(letter) ? storeLength(va_arg(values, char*)) : out_.put('%');
      return true;
    } else {
      rhizomeFault("a printf pattern has a conversion that standard C does not define");
    }
    if (is<'X', 'B', 'F', 'E', 'G', 'A'>(letter)) out_.capitalizeFrom(start_);
    pad();
    return true;
  }

 private:
  static constexpr std::size_t nowhere = ~std::size_t{0};

  bool isWide() const { return conversion_.integerBits == 64; }

  void writeSign(bool isNegative) {
    if (isNegative || conversion_.showsPlus || conversion_.leavesRoomForSign)
      out_.put(isNegative ? '-' : conversion_.showsPlus ? '+' : ' ');
  }

  void writeInteger(std::uint64_t value) {
    const char letter = conversion_.letter;
    const bool isPointer = is<'p'>(letter);
    if (isPointer && value == 0) return out_.put("(nil)");
    const std::uint64_t mask = ~std::uint64_t{0} >> (isPointer ? 0 : 64 - conversion_.integerBits);
    const bool isSigned = is<'d', 'i'>(letter);
    const bool isNegative = isSigned && (value & mask) > mask / 2;
    value = (isNegative ? -value : value) & mask;
    if (isSigned || isPointer) writeSign(isNegative);

    const unsigned base = is<'x', 'X', 'p'>(letter) ? 16 : is<'o'>(letter) ? 8 : is<'b', 'B'>(letter) ? 2 : 10;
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
    const char letter = conversion_.letter;
    writeSign(value.isNegative());
    if (value.isFinite()) {
      if (is<'a', 'A'>(letter)) out_.put("0x");
      zerosAt_ = out_.length();
    }
    const Notation notation = is<'a', 'A'>(letter)   ? Notation::Hexadecimal
                              : is<'e', 'E'>(letter) ? Notation::Scientific
                              : is<'g', 'G'>(letter) ? Notation::General
                                                     : Notation::Fixed;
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
  notePattern(pattern);
  for (const char* rest = pattern; *rest != '\0';) {
    if (const char c = *rest++; c != '%')
      out.put(c);
    else if (!Field(out, readConversion(rest, values)).write(values))
      return false;
  }
  return true;
}

}  // namespace rhizome::device
