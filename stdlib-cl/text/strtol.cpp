// The strtol and strtod families, on which std::stoi and std::stod rest.
#include <cerrno>
#include <climits>

#include "stdlib-cl/text/read_real.hpp"

namespace rhizome::device {
namespace {

/// A base's prefix counts only if a digit follows it.
bool takePrefix(Reader& text, char letter, unsigned base) {
  Reader ahead = text;
  if (!ahead.take('0') || !ahead.take(letter) || digitValue(ahead.peek()) >= base) return false;
  text = ahead;
  return true;
}

enum class Sign { Signed, Unsigned };
/// C23 added the prefix "0b".
enum class Dialect { C17, C23 };

std::uint64_t readInteger(const char* start, char** end, unsigned base, Sign sign, Dialect dialect) {
  if (base == 1 || base > largestBase) {
    errno = EINVAL;
    return 0;
  }
  Reader text{start};
  text.skipSpace();
  const bool isNegative = text.takeSign();
  if ((base == 0 || base == 16) && takePrefix(text, 'x', 16)) base = 16;
  if ((base == 0 || base == 2) && dialect == Dialect::C23 && takePrefix(text, 'b', 2)) base = 2;
  if (base == 0) base = text.peek() == '0' ? 8 : 10;

  const char* const firstDigit = text.position;
  const std::uint64_t limit = sign == Sign::Signed ? std::uint64_t{LONG_MAX} + isNegative : ULONG_MAX;
  const std::uint64_t lastSafe = limit / base;
  std::uint64_t value = 0;
  bool overflows = false;
  for (unsigned digit = 0; (digit = digitValue(text.peek())) < base; ++text.position) {
    overflows |= value > lastSafe || value * base > limit - digit;
    value = value * base + digit;
  }
  if (end) *end = const_cast<char*>(text.position == firstDigit ? start : text.position);
  if (!overflows) return isNegative ? -value : value;
  errno = ERANGE;
  return limit;
}

/// The number in "nan(123)".
std::uint64_t nanPayload(const char* start, const char* end, BinaryFormat format) {
  if (end[-1] != ')') return 0;
  char* stop = nullptr;
  const std::uint64_t payload = readInteger(start + sizeof "nan(" - 1, &stop, 0, Sign::Unsigned, Dialect::C17);
  return stop + 1 == end ? payload % format.hiddenBit() : 0;
}

template <class Real>
Real readReal(const char* start, char** end) {
  const BinaryFormat format = Binary::of(Real{}).format;
  Reader text{start};
  text.skipSpace();
  const bool isNegative = text.takeSign();
  ParsedReal parsed = readNonFinite(text, format);
  if (parsed.end) {
    parsed.magnitude |= nanPayload(text.position, parsed.end, format);
  } else {
    Reader ahead = text;
    const bool isHexadecimal = ahead.take("0x") && digitValue(ahead.position[ahead.peek() == '.']) < 16;
    parsed = readFinite(isHexadecimal ? ahead : text, format, {.isHexadecimal = isHexadecimal});
  }
  if (end) *end = const_cast<char*>(parsed.end ? parsed.end : start);
  if (parsed.isOutOfRange) errno = ERANGE;
  Real value;
  Binary{parsed.magnitude | (parsed.end && isNegative ? format.signBit() : 0), format}.storeIn(value);
  return value;
}

}  // namespace

// Since glibc 2.38, the headers lead C++ programs to the second name.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define RHIZOME_READ_INTEGER(Integer, name, sign)                            \
  Integer name(const char* text, char** end, int base) noexcept {            \
    return readInteger(text, end, base, Sign::sign, Dialect::C17);           \
  }                                                                          \
  Integer __isoc23_##name(const char* text, char** end, int base) noexcept { \
    return readInteger(text, end, base, Sign::sign, Dialect::C23);           \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

RHIZOME_READ_INTEGER(long, strtol, Signed)
RHIZOME_READ_INTEGER(long long, strtoll, Signed)
RHIZOME_READ_INTEGER(long, strtoimax, Signed)
RHIZOME_READ_INTEGER(unsigned long, strtoul, Unsigned)
RHIZOME_READ_INTEGER(unsigned long long, strtoull, Unsigned)
RHIZOME_READ_INTEGER(unsigned long, strtoumax, Unsigned)

float strtof(const char* text, char** end) noexcept { return readReal<float>(text, end); }
double strtod(const char* text, char** end) noexcept { return readReal<double>(text, end); }
long double strtold(const char* text, char** end) noexcept { return strtod(text, end); }

}  // extern "C"
}  // namespace rhizome::device
