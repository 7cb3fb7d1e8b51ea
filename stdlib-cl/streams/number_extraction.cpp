// Numbers from a `std::istream`, with the values and states that `std::num_get` gives. It never steps back, so a
// beginning such as "1e" or "0x" is taken, and then is a failure.
#include <istream>
#include <limits>

#include "stdlib-cl/streams/guard.hpp"
#include "stdlib-cl/streams/locale.hpp"
#include "stdlib-cl/text/read_real.hpp"

namespace rhizome::device {
namespace {

using std::ios;

/// A buffer with its next character.
class Input {
 public:
  explicit Input(std::streambuf& buffer) : buffer_(buffer), next_(buffer.sgetc()) {}

  int peek() const { return next_; }
  [[gnu::noinline]] void advance() { next_ = buffer_.snextc(); }

  /// `wanted` is in lower case, and matches either.
  bool take(char wanted) {
    if (toLower(next_) != wanted) return false;
    advance();
    return true;
  }

  /// Returns whether it was a minus.
  bool takeSign() { return !take('+') && take('-'); }

  ios::iostate stateAfter(bool isValid) const {
    return (isValid ? ios::goodbit : ios::failbit) |
           (next_ == std::char_traits<char>::eof() ? ios::eofbit : ios::goodbit);
  }

 private:
  std::streambuf& buffer_;
  int next_;
};

struct Scanned {
  std::uint64_t bits;
  ios::iostate state;
};

/// A number beyond the type's range gives the nearest end of that. An unsigned one with a minus wraps round.
[[gnu::noinline]] Scanned scanInteger(std::streambuf& buffer, ios::fmtflags baseFlags, std::uint64_t most,
                                      bool isSigned) {
  Input input(buffer);
  const bool isNegative = input.takeSign();
  const bool choosesBase = baseFlags == ios::fmtflags{};
  unsigned base = baseFlags == ios::hex ? 16 : baseFlags == ios::oct ? 8 : 10;
  bool hasDigits = input.take('0');
  if (hasDigits && (choosesBase || base == 16) && input.take('x')) {
    base = 16;
    hasDigits = false;
  } else if (hasDigits && choosesBase) {
    base = 8;
  }

  const std::uint64_t limit = most + (isSigned && isNegative);
  const std::uint64_t lastSafe = limit / base;
  std::uint64_t value = 0;
  bool overflows = false;
  for (unsigned digit = 0; (digit = digitValue(input.peek())) < base; input.advance()) {
    overflows |= value > lastSafe || value * base > limit - digit;
    value = value * base + digit;
    hasDigits = true;
  }
  return {overflows ? limit : isNegative ? -value : value, input.stateAfter(hasDigits && !overflows)};
}

/// A number beyond the format's range gives the largest that is finite.
[[gnu::noinline]] Scanned scanReal(std::streambuf& buffer, BinaryFormat format) {
  Input input(buffer);
  const std::uint64_t sign = input.takeSign() ? format.signBit() : 0;
  RealDigits digits(/*isHexadecimal=*/false);
  while (digits.take(input.peek())) input.advance();
  if (digits.isEmpty()) return {0, input.stateAfter(false)};
  std::int64_t exponent = 0;
  if (input.take('e')) {
    const bool isNegative = input.takeSign();
    if (!isDigit(input.peek())) return {0, input.stateAfter(false)};
    for (; isDigit(input.peek()); input.advance()) exponent = appendToExponent(exponent, input.peek());
    if (isNegative) exponent = -exponent;
  }
  const std::uint64_t magnitude = digits.round(exponent, format).magnitude;
  const bool isFinite = magnitude < format.infinity();
  return {sign | (isFinite ? magnitude : format.infinity() - 1), input.stateAfter(isFinite)};
}

ios::iostate scanNumber(std::streambuf& buffer, ios::fmtflags flags, std::integral auto& value) {
  using Limits = std::numeric_limits<std::remove_reference_t<decltype(value)>>;
  const Scanned scanned = scanInteger(buffer, flags & ios::basefield, Limits::max(), Limits::is_signed);
  value = scanned.bits;
  return scanned.state;
}

ios::iostate scanNumber(std::streambuf& buffer, ios::fmtflags, std::floating_point auto& value) {
  std::conditional_t<sizeof value == sizeof(float), float, double> real = 0;
  const BinaryFormat format = Binary::of(real).format;
  const Scanned scanned = scanReal(buffer, format);
  Binary{scanned.bits, format}.storeIn(real);
  value = real;
  return scanned.state;
}

ios::iostate scanNumber(std::streambuf& buffer, ios::fmtflags, void*& pointer) {
  std::uintptr_t address = 0;
  const ios::iostate state = scanNumber(buffer, ios::hex, address);
  pointer = reinterpret_cast<void*>(address);
  return state;
}

ios::iostate scanNumber(std::streambuf& buffer, ios::fmtflags flags, bool& value) {
  if (!(flags & ios::boolalpha)) {
    long number = 0;
    const ios::iostate state = scanNumber(buffer, flags, number);
    value = number != 0;
    return number == 0 || number == 1 ? state : state | ios::failbit;
  }
  Input input(buffer);
  const bool isTrue = input.peek() == 't';
  const char* rest = isTrue ? "true" : "false";
  for (; *rest != '\0' && input.peek() == *rest; ++rest) input.advance();
  value = isTrue && *rest == '\0';
  return *rest == '\0' ? ios::goodbit : input.stateAfter(false);
}

template <class Number>
[[gnu::noinline]] void extractNumber(std::istream& stream, Number& value) {
  if (!std::istream::sentry(stream)) return;
  requireClassic(localeOf(stream));
  addState(stream,
           withBuffer(stream, [&](std::streambuf& buffer) { return scanNumber(buffer, stream.flags(), value); }));
}

}  // namespace
}  // namespace rhizome::device

namespace std {

template <>
istream& istream::operator>>(short& value) {
  rhizome::device::extractNumber(*this, value);
  return *this;
}

template <>
istream& istream::operator>>(int& value) {
  rhizome::device::extractNumber(*this, value);
  return *this;
}

// The other operators call this method.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define RHIZOME_EXTRACT(Number)                   \
  template <>                                     \
  template <>                                     \
  istream& istream::_M_extract(Number& value) {   \
    rhizome::device::extractNumber(*this, value); \
    return *this;                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

RHIZOME_EXTRACT(bool)
RHIZOME_EXTRACT(unsigned short)
RHIZOME_EXTRACT(unsigned)
RHIZOME_EXTRACT(long)
RHIZOME_EXTRACT(unsigned long)
RHIZOME_EXTRACT(long long)
RHIZOME_EXTRACT(unsigned long long)
RHIZOME_EXTRACT(float)
RHIZOME_EXTRACT(double)
RHIZOME_EXTRACT(long double)
RHIZOME_EXTRACT(void*)

}  // namespace std
