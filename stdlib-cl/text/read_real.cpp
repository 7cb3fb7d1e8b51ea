// Reads the digits exactly, scales them to an integer, and rounds only once.
#include "stdlib-cl/text/read_real.hpp"

#include <algorithm>

#include "stdlib-cl/text/decimal.hpp"

namespace rhizome::device {
namespace {

/// Returns false, and reads nothing, unless `letter` and a number come next.
bool readExponent(Reader& text, char letter, std::int64_t& exponent) {
  constexpr std::int64_t beyondAnyText = std::int64_t{1} << 48;
  Reader ahead = text;
  if (!ahead.take(letter)) return false;
  const bool isNegative = ahead.takeSign();
  if (!isDigit(ahead.peek())) return false;
  std::int64_t value = 0;
  for (; isDigit(ahead.peek()); ++ahead.position) value = std::min(value * 10 + (ahead.peek() - '0'), beyondAnyText);
  exponent += isNegative ? -value : value;
  text = ahead;
  return true;
}

/// Rounds `significand` * 2^`power`. The significand is not 0, and has its last bit set if digits were cut off.
ParsedReal roundToFormat(const char* end, std::uint64_t significand, int power, BinaryFormat format) {
  constexpr int topBit = 61;
  const int spare = topBit + 1 - static_cast<int>(std::bit_width(significand));
  significand <<= spare;
  const int normalShift = topBit - format.fractionBits;
  const int binade = power - spare + normalShift - format.leastPower();
  if (binade >= 1 << format.exponentBits) return {end, format.infinity(), true};

  // A carry out of the fraction steps the exponent.
  const int shift = std::min(normalShift + std::max(-binade, 0), topBit + 2);
  const std::uint64_t magnitude = shiftRounding(significand, shift) + std::max(binade, 0) * format.hiddenBit();
  if (magnitude >= format.infinity()) return {end, format.infinity(), true};
  const bool carries = shiftRounding(significand, normalShift) == 2 * format.hiddenBit();
  return {end, magnitude, binade + carries < 0 && significand << (64 - shift) != 0};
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

[[gnu::noinline]] ParsedReal readFinite(Reader text, BinaryFormat format, RealSyntax syntax) {
  const unsigned base = syntax.isHexadecimal ? 16 : 10;
  const int placesPerDigit = syntax.isHexadecimal ? 4 : 1;
  int room = syntax.isHexadecimal ? 15 : Decimal::decisiveDigits;

  Decimal number;
  std::int64_t exponent = 0;
  bool hasDigits = false, hasPoint = false, isCut = false;
  for (;; ++text.position) {
    if (!hasPoint && text.peek() == '.') {
      hasPoint = true;
      continue;
    }
    const unsigned digit = digitValue(text.peek());
    if (digit >= base) break;
    hasDigits = true;
    if (hasPoint) exponent -= placesPerDigit;
    if (room > 0) {
      number.multiplyAdd(base, digit);
      room -= !number.isZero();
    } else {
      exponent += placesPerDigit;
      isCut |= digit != 0;
    }
  }
  if (!hasDigits) return {};
  const bool hasExponent = syntax.allowsExponent && readExponent(text, syntax.isHexadecimal ? 'p' : 'e', exponent);
  if (syntax.needsExponent && !hasExponent) return {};
  if (number.isZero()) return {text.position};

  // Whatever lies beyond these bounds rounds as they do: to zero or to infinity.
  int power = 0;
  if (syntax.isHexadecimal) {
    power = static_cast<int>(std::clamp<std::int64_t>(exponent, -1200, 1200));
  } else {
    const int highest = number.highestPlace();
    number.scaleByTens(static_cast<int>(std::clamp<std::int64_t>(exponent + highest, -330, 310)) - highest);
    power = -scaleToWord(number);
  }
  return roundToFormat(text.position, number.digitsFrom(0) | (isCut || number.lowestPlace() < 0), power, format);
}

}  // namespace rhizome::device
