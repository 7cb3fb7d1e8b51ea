// `sscanf`. Like glibc's, it never steps back over what might have begun a number, such as the "e" of "1e".
#include <cstdarg>
#include <cstddef>

#include "stdlib-cl/device.hpp"
#include "stdlib-cl/text/read_number.hpp"

namespace rhizome::device {
namespace {

/// What follows one '%'.
struct ScanConversion {
  bool isStored = true;
  std::size_t width = 0;  ///< 0 for any.
  int integerBits = 32;
  bool isLongDouble = false;
  char letter = '\0';
  const char* set = nullptr;  ///< For '[': what follows it.

  bool isWide() const { return integerBits == 64; }
};

ScanConversion readScanConversion(const char*& pattern) {
  ScanConversion conversion;
  for (; *pattern == '*'; ++pattern) conversion.isStored = false;
  for (; isDigit(*pattern); ++pattern) conversion.width = conversion.width * 10 + (*pattern - '0');
  for (;; ++pattern) {
    const char size = *pattern;
    const bool isLongest = size == 'L' || size == 'q' || (size == 'l' && conversion.isWide());
    if (size != 'h' && size != 'l' && size != 'j' && size != 'z' && size != 't' && !isLongest) break;
    conversion.integerBits = size == 'h' ? conversion.integerBits / 2 : 64;
    conversion.isLongDouble = isLongest;
  }
  conversion.letter = *pattern++;
  if (conversion.letter != '[') return conversion;
  conversion.set = pattern;
  pattern += *pattern == '^';
  pattern += *pattern == ']';
  for (; *pattern != ']'; ++pattern)
    if (*pattern == '\0') rhizomeFault("a scanf pattern has a '[' without its ']'");
  ++pattern;
  return conversion;
}

bool isInSet(unsigned char c, const char* set) {
  const bool isNegated = *set == '^';
  const auto* const first = reinterpret_cast<const unsigned char*>(set + isNegated);
  bool isListed = false;
  for (const unsigned char* at = first; at == first || *at != ']'; ++at) {
    const bool isRange = *at == '-' && at != first && at[1] != ']' && at[-1] <= at[1];
    isListed |= isRange ? isBetween(c, at[-1], at[1]) : c == *at;
  }
  return isListed != isNegated;
}

/// Reads one conversion's field, and stores its value unless `target` is null.
class ScannedField {
 public:
  ScannedField(const char* start, const ScanConversion& conversion, char* target, Dialect dialect)
      : text_{start}, conversion_(conversion), target_(target), dialect_(dialect) {
    const std::size_t width = conversion.letter == 'c' && conversion.width == 0 ? 1 : conversion.width;
    if (width == 0) return;
    for (text_.end = start; *text_.end != '\0' && static_cast<std::size_t>(text_.end - start) < width;) ++text_.end;
  }

  /// Returns the end of the field, or null if it does not match.
  const char* scan() {
    const char* const start = text_.position;
    switch (conversion_.letter) {
      case 'd':
      case 'i':
      case 'u':
      case 'o':
      case 'x':
      case 'X':
      case 'b':
      case 'p': scanInteger(); break;
      case 'a':
      case 'A':
      case 'e':
      case 'E':
      case 'f':
      case 'F':
      case 'g':
      case 'G': scanReal(); break;
      case 'c':
      case 's':
      case '[': scanText(); break;
      case '%': text_.take('%'); break;
      default: rhizomeFault("a scanf pattern has a conversion that standard C does not define");
    }
    return text_.position == start ? nullptr : text_.position;
  }

  void storeInteger(std::uint64_t value) const {
    const int bits = conversion_.letter == 'p' ? 64 : conversion_.integerBits;
    for (int bit = 0; target_ && bit < bits; bit += 8) target_[bit / 8] = static_cast<char>(value >> bit);
  }

 private:
  void scanInteger() {
    const int letter = toLower(conversion_.letter);
    if (letter == 'p' && text_.take("(nil)")) return storeInteger(0);
    const unsigned base = letter == 'x' || letter == 'p' ? 16
                          : letter == 'o'                ? 8
                          : letter == 'b'                ? 2
                          : letter == 'i'                ? 0
                                                         : 10;
    Reader digits = text_;
    const std::uint64_t value =
        readInteger(text_, base, letter == 'd' || letter == 'i' ? Sign::Signed : Sign::Unsigned, dialect_);
    if (text_.position == digits.position) return;
    digits.takeSign();
    if (base % 16 == 0 && digits.take('0') && digits.position == text_.position) text_.take('x');
    storeInteger(value);
  }

  void scanReal() {
    const Reader start = text_;
    const Binary value = readReal(text_, conversion_.isWide() ? doubleFormat : floatFormat);
    if (text_.position == start.position) return;
    if (!finishReal(start)) {
      text_ = start;
      return;
    }
    if (!target_) return;
    if (!conversion_.isWide()) return value.storeIn(*reinterpret_cast<float*>(target_));
    double wide = 0;
    value.storeIn(wide);
    if (conversion_.isLongDouble)
      *reinterpret_cast<long double*>(target_) = wide;
    else
      *reinterpret_cast<double*>(target_) = wide;
  }

  /// Moves the end of a number from where `strtod` puts it to where `scanf` does. Returns whether that accepts it.
  bool finishReal(Reader number) {
    number.takeSign();
    if (number.take("nan")) {
      text_ = number;
      return true;
    }
    if (number.take("inf")) return number.position != text_.position || !number.take('i');
    const bool isHexadecimal = number.take("0x");
    if (number.position > text_.position) {  // No digit follows the prefix.
      text_ = number;
      return text_.take('.');
    }
    const char exponent = isHexadecimal ? 'p' : 'e';
    while (number.position < text_.position && toLower(number.peek()) != exponent) ++number.position;
    if (number.position == text_.position && text_.take(exponent)) text_.takeSign();
    return true;
  }

  bool accepts(char c) const {
    return c != '\0' && (conversion_.set ? isInSet(c, conversion_.set) : conversion_.letter == 'c' || !isSpace(c));
  }

  void scanText() {
    std::size_t length = 0;
    for (; accepts(text_.peek()); ++text_.position) storeCharacter(length++, text_.peek());
    if (length > 0 && conversion_.letter != 'c') storeCharacter(length, '\0');
  }

  void storeCharacter(std::size_t index, char c) const {
    if (conversion_.isWide() && !isBetween(c, 0, 127)) rhizomeFault("a device converts only ASCII to wide characters");
    if (target_ && conversion_.isWide()) reinterpret_cast<wchar_t*>(target_)[index] = static_cast<unsigned char>(c);
    if (target_ && !conversion_.isWide()) target_[index] = c;
  }

  Reader text_;
  ScanConversion conversion_;
  char* target_;
  Dialect dialect_;
};

[[gnu::noinline]] int scanFormatted(const char* start, const char* pattern, std::va_list targets, Dialect dialect) {
  constexpr int endOfFile = -1;
  Reader text{start};
  int stored = 0;
  while (const char c = *pattern++) {
    if (isSpace(c)) {
      text.skipSpace();
      continue;
    }
    if (c != '%') {
      if (text.peek() != c) return text.peek() == '\0' && stored == 0 ? endOfFile : stored;
      ++text.position;
      continue;
    }
    const ScanConversion conversion = readScanConversion(pattern);
    const char letter = conversion.letter;
    char* const target = conversion.isStored && letter != '%' ? va_arg(targets, char*) : nullptr;
    if (letter != 'c' && letter != '[' && letter != 'n') text.skipSpace();
    ScannedField field(text.position, conversion, target, dialect);
    if (letter == 'n') {
      field.storeInteger(text.position - start);
      continue;
    }
    if (text.peek() == '\0') return stored == 0 ? endOfFile : stored;
    text.position = field.scan();
    if (!text.position) break;
    stored += target != nullptr;
  }
  return stored;
}

}  // namespace

// glibc's headers lead a program to one of these names, by their version and its language.
#define RHIZOME_SCAN(prefix, dialect)                                                         \
  int prefix##vsscanf(const char* text, const char* pattern, std::va_list targets) noexcept { \
    return scanFormatted(text, pattern, targets, Dialect::dialect);                           \
  }                                                                                           \
  int prefix##sscanf(const char* text, const char* pattern, ...) noexcept {                   \
    std::va_list targets;                                                                     \
    va_start(targets, pattern);                                                               \
    const int stored = scanFormatted(text, pattern, targets, Dialect::dialect);               \
    va_end(targets);                                                                          \
    return stored;                                                                            \
  }

extern "C" {
RHIZOME_SCAN(__isoc99_, C17)
RHIZOME_SCAN(__isoc23_, C23)
}

}  // namespace rhizome::device
