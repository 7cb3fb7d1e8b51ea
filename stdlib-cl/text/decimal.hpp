// Exact decimal numbers, long enough for any double. Printing and parsing both rest on one operation: scaling by a
// power of two, which for a negative power is multiplying by fives and moving the point.
#pragma once

#include <cstdint>

namespace rhizome::device {

/// Not negative. The digit at "place" n counts 10^n.
class Decimal {
 public:
  /// No double, and no point halfway between two, has more significant digits.
  static constexpr int decisiveDigits = 768;

  /// Becomes `significand` * 2^`power`.
  void assign(std::uint64_t significand, int power = 0);
  void multiplyAdd(std::uint32_t factor, std::uint32_t addend);
  void scaleByTwos(int power);
  void scaleByTens(int power) { exponent_ += power; }
  /// Drops the digits below `place`. A tie goes to the even neighbour.
  void roundAt(int place);

  bool isZero() const { return size_ == 0; }
  unsigned digit(int place) const;
  /// The places of the first and last digits that are not 0. Both are 0 for zero.
  int highestPlace() const;
  int lowestPlace() const;
  /// The number that the digits from `place` upwards spell. It must fit.
  std::uint64_t digitsFrom(int place) const;

 private:
  static constexpr int limbDigits = 9;
  static constexpr std::uint32_t limbBase = 1'000'000'000;
  /// The longest number is a parsed one near 2^1024, times 5^1024.
  static constexpr int capacity = (decisiveDigits + 716) / limbDigits + 1;

  std::uint32_t limbs_[capacity];  ///< The least significant first. The last in use is not 0.
  int size_ = 0;
  int exponent_ = 0;  ///< The place of the first limb's last digit.
};

}  // namespace rhizome::device
