// The strtol and strtod families, on which std::stoi and std::stod rest.
#include <cerrno>
#include <climits>

#include "stdlib-cl/text/host_locale.hpp"
#include "stdlib-cl/text/read_number.hpp"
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

/// The number in "nan(123)".
std::uint64_t nanPayload(const char* start, const char* end, BinaryFormat format) {
  if (end[-1] != ')') return 0;
  Reader text{start + sizeof "nan(" - 1};
  const std::uint64_t payload = readInteger(text, 0, Sign::Unsigned, Dialect::C17);
  return text.position + 1 == end ? payload % format.hiddenBit() : 0;
}

std::uint64_t toInteger(const char* start, char** end, unsigned base, Sign sign, Dialect dialect) {
  if (base == 1 || base > largestBase) {
    errno = EINVAL;
    return 0;
  }
  Reader text{start};
  const std::uint64_t value = readInteger(text, base, sign, dialect);
  if (end) *end = const_cast<char*>(text.position);
  return value;
}

template <class Real>
Real toReal(const char* start, char** end) {
  Reader text{start};
  Real value{};
  readReal(text, Binary::of(value).format).storeIn(value);
  if (end) *end = const_cast<char*>(text.position);
  return value;
}

}  // namespace

std::uint64_t readInteger(Reader& text, unsigned base, Sign sign, Dialect dialect) {
  Reader ahead = text;
  ahead.skipSpace();
  const bool isNegative = ahead.takeSign();
  if ((base == 0 || base == 16) && takePrefix(ahead, 'x', 16)) base = 16;
  if ((base == 0 || base == 2) && dialect == Dialect::C23 && takePrefix(ahead, 'b', 2)) base = 2;
  if (base == 0) base = ahead.peek() == '0' ? 8 : 10;

  const char* const firstDigit = ahead.position;
  const std::uint64_t limit = sign == Sign::Signed ? std::uint64_t{LONG_MAX} + isNegative : ULONG_MAX;
  const std::uint64_t lastSafe = limit / base;
  std::uint64_t value = 0;
  bool overflows = false;
  for (unsigned digit = 0; (digit = digitValue(ahead.peek())) < base; ++ahead.position) {
    overflows |= value > lastSafe || value * base > limit - digit;
    value = value * base + digit;
  }
  if (ahead.position != firstDigit) text = ahead;
  if (!overflows) return isNegative ? -value : value;
  errno = ERANGE;
  return limit;
}

Binary readReal(Reader& text, BinaryFormat format) {
  requireDecimalPoint();
  Reader ahead = text;
  ahead.skipSpace();
  const bool isNegative = ahead.takeSign();
  ParsedReal parsed = readNonFinite(ahead, format);
  if (parsed.end) {
    parsed.magnitude |= nanPayload(ahead.position, parsed.end, format);
  } else {
    Reader digits = ahead;
    const bool hasPrefix = digits.take("0x");
    Reader firstDigit = digits;
    firstDigit.take('.');
    const bool isHexadecimal = hasPrefix && digitValue(firstDigit.peek()) < 16;
    parsed = readFinite(isHexadecimal ? digits : ahead, format, {.isHexadecimal = isHexadecimal});
  }
  if (parsed.end) text.position = parsed.end;
  if (parsed.isOutOfRange) errno = ERANGE;
  return {parsed.magnitude | (parsed.end && isNegative ? format.signBit() : 0), format};
}

// Since glibc 2.38, the headers lead C++ programs to the second name.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define RHIZOME_READ_INTEGER(Integer, name, sign)                            \
  Integer name(const char* text, char** end, int base) noexcept {            \
    return toInteger(text, end, base, Sign::sign, Dialect::C17);             \
  }                                                                          \
  Integer __isoc23_##name(const char* text, char** end, int base) noexcept { \
    return toInteger(text, end, base, Sign::sign, Dialect::C23);             \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

RHIZOME_READ_INTEGER(long, strtol, Signed)
RHIZOME_READ_INTEGER(long long, strtoll, Signed)
RHIZOME_READ_INTEGER(long, strtoimax, Signed)
RHIZOME_READ_INTEGER(unsigned long, strtoul, Unsigned)
RHIZOME_READ_INTEGER(unsigned long long, strtoull, Unsigned)
RHIZOME_READ_INTEGER(unsigned long, strtoumax, Unsigned)

float strtof(const char* text, char** end) noexcept { return toReal<float>(text, end); }
double strtod(const char* text, char** end) noexcept { return toReal<double>(text, end); }
long double strtold(const char* text, char** end) noexcept { return strtod(text, end); }

}  // extern "C"
}  // namespace rhizome::device
