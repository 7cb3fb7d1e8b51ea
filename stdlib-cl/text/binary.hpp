// The bits of float and double. Conversions to and from text use integers only, so no driver's rounding enters them.
#pragma once

#include <bit>
#include <cstdint>

namespace rhizome::device {

struct BinaryFormat {
  int fractionBits;
  int exponentBits;

  constexpr std::uint64_t hiddenBit() const { return std::uint64_t{1} << fractionBits; }
  constexpr std::uint64_t signBit() const { return hiddenBit() << exponentBits; }
  constexpr std::uint64_t infinity() const { return signBit() - hiddenBit(); }
  constexpr std::uint64_t quietNan() const { return infinity() | hiddenBit() / 2; }
  /// The smallest number above zero is 2 to this power.
  constexpr int leastPower() const { return 2 - (1 << (exponentBits - 1)) - fractionBits; }
};

constexpr BinaryFormat floatFormat{23, 8};
constexpr BinaryFormat doubleFormat{52, 11};

/// A finite one is `significand()` * 2^`power()`.
struct Binary {
  std::uint64_t bits;
  BinaryFormat format;

  static Binary of(float value) { return {std::bit_cast<std::uint32_t>(value), floatFormat}; }
  static Binary of(double value) { return {std::bit_cast<std::uint64_t>(value), doubleFormat}; }
  void storeIn(float& value) const { value = std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }
  void storeIn(double& value) const { value = std::bit_cast<double>(bits); }

  std::uint64_t magnitude() const { return bits & (format.signBit() - 1); }
  bool isNegative() const { return (bits & format.signBit()) != 0; }
  bool isFinite() const { return magnitude() < format.infinity(); }
  bool isNan() const { return magnitude() > format.infinity(); }
  std::uint64_t significand() const { return magnitude() - (binade() << format.fractionBits); }
  int power() const { return format.leastPower() + static_cast<int>(binade()); }

 private:
  /// Denormals have the spacing of the first normal numbers.
  std::uint64_t binade() const {
    return magnitude() < format.hiddenBit() ? 0 : (magnitude() >> format.fractionBits) - 1;
  }
};

/// `value` / 2^`shift`, with a tie going to the even neighbour. `shift` is from 1 to 63.
constexpr std::uint64_t shiftRounding(std::uint64_t value, int shift) {
  const std::uint64_t half = std::uint64_t{1} << (shift - 1);
  const std::uint64_t kept = value >> shift;
  return kept + ((value & (2 * half - 1)) + kept % 2 > half);
}

}  // namespace rhizome::device
