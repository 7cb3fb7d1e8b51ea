// Expands the number into exact decimal digits, and rounds those.
#include "stdlib-cl/text/write_real.hpp"

#include "stdlib-cl/text/decimal.hpp"

namespace rhizome::device {
namespace {

constexpr int defaultPrecision = 6;

void writeExponent(Writer& out, char letter, int exponent, int leastDigits) {
  out.put(letter);
  out.put(exponent < 0 ? '-' : '+');
  out.putNumber(exponent < 0 ? -exponent : exponent, 10, leastDigits);
}

void writeHexadecimal(Writer& out, Binary value, int precision, bool keepsPoint) {
  int digits = (value.format.fractionBits + 3) / 4;
  std::uint64_t significand = value.significand() << (4 * digits - value.format.fractionBits);
  if (precision < 0) {
    for (; digits > 0 && significand % 16 == 0; --digits) significand /= 16;
    precision = digits;
  } else if (precision < digits) {
    significand = shiftRounding(significand, 4 * (digits - precision));
    digits = precision;
  }
  for (int index = 0; index <= precision; ++index) {
    out.put(index <= digits ? digitCharacter((significand >> 4 * (digits - index)) % 16) : '0');
    if (index == 0 && (precision > 0 || keepsPoint)) out.put('.');
  }
  writeExponent(out, 'p', value.magnitude() == 0 ? 0 : value.power() + value.format.fractionBits, 1);
}

/// A negative `precision` asks for all the digits that there are.
[[gnu::noinline]] void writeDigits(Writer& out, const Decimal& number, bool isScientific, int precision,
                                   bool keepsPoint) {
  const int highest = number.highestPlace();
  const int units = isScientific ? highest : 0;
  if (precision < 0) precision = std::max(units - number.lowestPlace(), 0);
  for (int place = std::max(highest, units); place >= units - precision; --place) {
    out.put(digitCharacter(number.digit(place)));
    if (place == units && (precision > 0 || keepsPoint)) out.put('.');
  }
  if (isScientific) writeExponent(out, 'e', highest, 2);
}

bool isGeneralScientific(int highestPlace, int digits) { return highestPlace < -4 || highestPlace >= digits; }

/// Finds the shortest number that lies nearer to `value` than to its neighbours, and of those the nearest.
void findShortest(Binary value, Decimal& number) {
  constexpr int spareDigits = 17;  // With the first, one more than any double needs.
  const std::uint64_t significand = value.significand();
  const bool ownsTies = significand % 2 == 0;
  const bool isCloserBelow = significand == value.format.hiddenBit() && value.power() > value.format.leastPower();

  // The value and the two ends of its interval, in units of 10^place.
  struct {
    std::uint64_t units;
    bool isExact;
  } points[3];
  int place = 0;
#pragma nounroll
  for (int index = 0; index < 3; ++index) {
    const int quarters = index == 0 ? 0 : index == 1 ? (isCloserBelow ? -1 : -2) : 2;
    number.assign(4 * significand + quarters, value.power() - 2);
    if (index == 0) place = number.highestPlace() - spareDigits;
    points[index] = {number.digitsFrom(place), number.lowestPlace() >= place};
  }
  const auto& [exact, below, above] = points;
  std::uint64_t least = below.units + !(below.isExact && ownsTies);
  std::uint64_t most = above.units - (above.isExact && !ownsTies);

  std::uint64_t step = 1;
  for (; (least + 9) / 10 <= most / 10; step *= 10, ++place) {
    least = (least + 9) / 10;
    most /= 10;
  }
  const std::uint64_t nearest = exact.units / step;
  const bool roundsUp = 2 * (exact.units % step) + (!exact.isExact || nearest % 2 != 0) > step;
  number.assign(std::clamp(nearest + roundsUp, least, most));
  number.scaleByTens(place);
}

bool isScientificShorter(const Decimal& number) {
  const int highest = number.highestPlace();
  const int lowest = number.lowestPlace();
  const int scientific = highest - lowest + 1 + (highest > lowest) + static_cast<int>(sizeof "e+00" - 1);
  return scientific < std::max(highest, 0) - std::min(lowest, 0) + 1 + (lowest < 0);
}

}  // namespace

void writeReal(Writer& out, Binary value, Notation notation, int precision, bool keepsPoint) {
  if (!value.isFinite()) return out.put(value.isNan() ? "nan" : "inf");
  if (notation == Notation::Hexadecimal) return writeHexadecimal(out, value, precision, keepsPoint);
  if (precision < 0) precision = defaultPrecision;
  if (notation == Notation::General) precision = std::max(precision - 1, 0);
  constexpr int beyondAnyDigit = 1 - doubleFormat.leastPower();

  Decimal number;
  number.assign(value.significand(), value.power());
  number.roundAt((notation == Notation::Fixed ? 0 : number.highestPlace()) - std::min(precision, beyondAnyDigit));
  bool isScientific = notation == Notation::Scientific;
  if (notation == Notation::General) {
    isScientific = isGeneralScientific(number.highestPlace(), std::min(precision, beyondAnyDigit) + 1);
    precision = !keepsPoint ? -1 : isScientific ? precision : precision - number.highestPlace();
  }
  writeDigits(out, number, isScientific, precision, keepsPoint);
}

void writeShortest(Writer& out, Binary value, Notation notation) {
  if (!value.isFinite()) return out.put(value.isNan() ? "nan" : "inf");
  if (notation == Notation::Hexadecimal) return writeHexadecimal(out, value, -1, false);
  Decimal number;
  if (value.magnitude() != 0) findShortest(value, number);
  const bool isScientific =
      notation == Notation::Scientific ||
      (notation == Notation::General && isGeneralScientific(number.highestPlace(), defaultPrecision)) ||
      (notation == Notation::Briefest && isScientificShorter(number));
  // For a large whole number, the exact digits are no longer than the shortest ones padded with zeros.
  if (!isScientific && number.lowestPlace() > 0) number.assign(value.significand(), value.power());
  writeDigits(out, number, isScientific, -1, false);
}

}  // namespace rhizome::device
