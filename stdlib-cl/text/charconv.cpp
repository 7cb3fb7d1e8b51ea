// <charconv> for floating-point numbers. The host's headers hold the functions for integers.
#include <charconv>

#include "stdlib-cl/text/read_real.hpp"
#include "stdlib-cl/text/write_real.hpp"

namespace rhizome::device {
namespace {

using std::chars_format;

Notation notationOf(chars_format format) {
  switch (format) {
    case chars_format::fixed: return Notation::Fixed;
    case chars_format::scientific: return Notation::Scientific;
    case chars_format::hex: return Notation::Hexadecimal;
    default: return Notation::General;
  }
}

template <auto write, class... Style>
std::to_chars_result toChars(char* first, char* last, Binary value, Style... style) {
  Writer out(first, last - first);
  if (value.isNegative()) out.put('-');
  write(out, value, style...);
  if (out.stored() < out.length()) return {last, std::errc::value_too_large};
  return {first + out.length(), std::errc{}};
}

template <class Real>
std::from_chars_result fromChars(const char* first, const char* last, Real& value, chars_format notation) {
  const BinaryFormat format = Binary::of(Real{}).format;
  Reader text{first, last};
  const bool isNegative = text.take('-');
  ParsedReal parsed = readNonFinite(text, format);
  if (!parsed.end)
    parsed = readFinite(text, format,
                        {.isHexadecimal = notation == chars_format::hex,
                         .allowsExponent = notation != chars_format::fixed,
                         .needsExponent = notation == chars_format::scientific});
  if (!parsed.end) return {first, std::errc::invalid_argument};
  if (parsed.isOutOfRange && (parsed.magnitude == 0 || parsed.magnitude == format.infinity()))
    return {parsed.end, std::errc::result_out_of_range};
  Binary{parsed.magnitude | (isNegative ? format.signBit() : 0), format}.storeIn(value);
  return {parsed.end, std::errc{}};
}

}  // namespace
}  // namespace rhizome::device

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define RHIZOME_CHARCONV(Real)                                                                                   \
  to_chars_result to_chars(char* first, char* last, Real value) noexcept {                                       \
    return toChars<writeShortest>(first, last, Binary::of(value), Notation::Briefest);                           \
  }                                                                                                              \
  to_chars_result to_chars(char* first, char* last, Real value, chars_format format) noexcept {                  \
    return toChars<writeShortest>(first, last, Binary::of(value), notationOf(format));                           \
  }                                                                                                              \
  to_chars_result to_chars(char* first, char* last, Real value, chars_format format, int precision) noexcept {   \
    return toChars<writeReal>(first, last, Binary::of(value), notationOf(format), precision, false);             \
  }                                                                                                              \
  from_chars_result from_chars(const char* first, const char* last, Real& value, chars_format format) noexcept { \
    return fromChars(first, last, value, format);                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace std {
using namespace rhizome::device;
RHIZOME_CHARCONV(float)
RHIZOME_CHARCONV(double)

// A device computes `long double` as `double`.
to_chars_result to_chars(char* first, char* last, long double value) noexcept {
  return to_chars(first, last, static_cast<double>(value));
}
to_chars_result to_chars(char* first, char* last, long double value, chars_format format) noexcept {
  return to_chars(first, last, static_cast<double>(value), format);
}
to_chars_result to_chars(char* first, char* last, long double value, chars_format format, int precision) noexcept {
  return to_chars(first, last, static_cast<double>(value), format, precision);
}
from_chars_result from_chars(const char* first, const char* last, long double& value, chars_format format) noexcept {
  double narrow = 0;
  const from_chars_result result = from_chars(first, last, narrow, format);
  if (result.ec == errc{}) value = narrow;
  return result;
}
}  // namespace std
