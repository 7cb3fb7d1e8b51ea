// Reads the digits exactly, scales them to an integer, and rounds only once.
#include "stdlib-cl/text/read_real.hpp"

#include <utility>

namespace rhizome::device {
namespace {

/// Returns false, and reads nothing, unless `letter` and a number come next.
bool readExponent(Reader& text, char letter, std::int64_t& exponent) {
  Reader ahead = text;
  if (!ahead.take(letter)) return false;
  const bool isNegative = ahead.takeSign();
  if (!isDigit(ahead.peek())) return false;
  std::int64_t value = 0;
  for (; isDigit(ahead.peek()); ++ahead.position) value = appendToExponent(value, ahead.peek());
  exponent += isNegative ? -value : value;
  text = ahead;
  return true;
}

/// Rounds `significand` * 2^`power`. The significand is not 0, and has its last bit set if digits were cut off.
ParsedReal roundToFormat(std::uint64_t significand, int power, BinaryFormat format) {
  constexpr int topBit = 61;
  const int spare = topBit + 1 - static_cast<int>(std::bit_width(significand));
  significand <<= spare;
  const int normalShift = topBit - format.fractionBits;
  const int binade = power - spare + normalShift - format.leastPower();
  if (binade >= 1 << format.exponentBits) return {nullptr, format.infinity(), true};

  // A carry out of the fraction steps the exponent.
  const int shift = std::min(normalShift + std::max(-binade, 0), topBit + 2);
  const std::uint64_t magnitude = shiftRounding(significand, shift) + std::max(binade, 0) * format.hiddenBit();
  if (magnitude >= format.infinity()) return {nullptr, format.infinity(), true};
  const bool carries = shiftRounding(significand, normalShift) == 2 * format.hiddenBit();
  return {nullptr, magnitude, binade + carries < 0 && significand << (64 - shift) != 0};
}

/// Scales `number` to between 2^56 and 2^62, and returns by what power of two.
int scaleToWord(Decimal& number) {
  constexpr int log2Of10 = 217'706;  // In units of 2^-16.
  const int power = 57 - (number.highestPlace() * log2Of10 >> 16);
  number.scaleByTwos(power);
  return power;
}

}  // namespace

ParsedReal readNonFinite(Reader text, BinaryFormat format) {
  if (text.take("inf")) {
    text.take("inity");
    return {text.position, format.infinity()};
  }
  if (!text.take("nan")) return {};
  if (Reader ahead = text; ahead.take('(')) {
    while (digitValue(ahead.peek()) < largestBase || ahead.peek() == '_') ++ahead.position;
    if (ahead.take(')')) text = ahead;
  }
  return {text.position, format.quietNan()};
}

bool RealDigits::take(int c) {
  const unsigned base = isHexadecimal_ ? 16 : 10;
  const int placesPerDigit = isHexadecimal_ ? 4 : 1;
  const unsigned digit = digitValue(c);
  // Testing for the point first gives code that crashes llvmpipe's compiler.
  if (digit >= base) return c == '.' && !std::exchange(hasPoint_, true);
  hasDigits_ = true;
  if (hasPoint_) exponent_ -= placesPerDigit;
  if (room_ > 0) {
    number_.multiplyAdd(base, digit);
    room_ -= !number_.isZero();
  } else {
    exponent_ += placesPerDigit;
    isCut_ |= digit != 0;
  }
  return true;
}

ParsedReal RealDigits::round(std::int64_t exponent, BinaryFormat format) {
  if (number_.isZero()) return {};
  exponent += exponent_;
  // Whatever lies beyond these bounds rounds as they do: to zero or to infinity.
  int power = 0;
  if (isHexadecimal_) {
    power = static_cast<int>(std::clamp<std::int64_t>(exponent, -1200, 1200));
  } else {
    const int highest = number_.highestPlace();
    number_.scaleByTens(static_cast<int>(std::clamp<std::int64_t>(exponent + highest, -330, 310)) - highest);
    power = -scaleToWord(number_);
  }
  return roundToFormat(number_.digitsFrom(0) | (isCut_ || number_.lowestPlace() < 0), power, format);
}

[[gnu::noinline]] ParsedReal readFinite(Reader text, BinaryFormat format, RealSyntax syntax) {
  RealDigits digits(syntax.isHexadecimal);
  while (digits.take(text.peek())) ++text.position;
  if (digits.isEmpty()) return {};
  std::int64_t exponent = 0;
  const bool hasExponent = syntax.allowsExponent && readExponent(text, syntax.isHexadecimal ? 'p' : 'e', exponent);
  if (syntax.needsExponent && !hasExponent) return {};
  ParsedReal parsed = digits.round(exponent, format);
  parsed.end = text.position;
  return parsed;
}

}  // namespace rhizome::device
