// Schoolbook arithmetic on limbs, each of which holds several decimal digits.
#include "stdlib-cl/text/decimal.hpp"

namespace rhizome::device {
namespace {

std::uint32_t powerOfTen(int power) {
  return (power & 1 ? 10U : 1U) * (power & 2 ? 100 : 1) * (power & 4 ? 10'000 : 1) * (power & 8 ? 100'000'000 : 1);
}

}  // namespace

void Decimal::assign(std::uint64_t significand, int power) {
  size_ = exponent_ = 0;
  for (; significand != 0; significand /= limbBase) limbs_[size_++] = significand % limbBase;
  if (!isZero()) scaleByTwos(power);
}

void Decimal::multiplyAdd(std::uint32_t factor, std::uint32_t addend) {
  std::uint64_t carry = addend;
  int index = 0;
  for (const int size = size_; index < size || carry != 0; ++index, carry /= limbBase) {
    if (index < size) carry += std::uint64_t{limbs_[index]} * factor;
    limbs_[index] = carry % limbBase;
  }
  size_ = index;
}

[[gnu::noinline]] void Decimal::scaleByTwos(int power) {
  const std::uint32_t prime = power < 0 ? 5 : 2;
  if (power < 0) exponent_ += power;
  for (int remaining = power < 0 ? -power : power; remaining > 0;) {
    std::uint32_t factor = 1;
    for (; remaining > 0 && factor <= UINT32_MAX / 5; --remaining) factor *= prime;
    multiplyAdd(factor, 0);
  }
}

[[gnu::noinline]] void Decimal::roundAt(int place) {
  if (place <= exponent_) return;
  const unsigned next = digit(place - 1);
  const bool roundsUp = next > 5 || (next == 5 && (lowestPlace() < place - 1 || digit(place) % 2 != 0));

  const int dropped = (place - exponent_) / limbDigits;
  const std::uint32_t unit = powerOfTen((place - exponent_) % limbDigits);
  size_ = size_ > dropped ? size_ - dropped : 0;
  exponent_ += dropped * limbDigits;
  for (int index = 0; index < size_; ++index) limbs_[index] = limbs_[index + dropped];
  if (size_ > 0) limbs_[0] -= limbs_[0] % unit;
  if (size_ == 1 && limbs_[0] == 0) size_ = 0;
  if (roundsUp) multiplyAdd(1, unit);
}

unsigned Decimal::digit(int place) const {
  const int offset = place - exponent_;
  if (offset < 0 || offset >= size_ * limbDigits) return 0;
  return limbs_[offset / limbDigits] / powerOfTen(offset % limbDigits) % 10;
}

int Decimal::highestPlace() const {
  if (isZero()) return 0;
  int place = exponent_ + (size_ - 1) * limbDigits;
  for (std::uint32_t limb = limbs_[size_ - 1]; limb >= 10; limb /= 10) ++place;
  return place;
}

int Decimal::lowestPlace() const {
  if (isZero()) return 0;
  int index = 0;
  while (limbs_[index] == 0) ++index;
  int place = exponent_ + index * limbDigits;
  for (std::uint32_t limb = limbs_[index]; limb % 10 == 0; limb /= 10) ++place;
  return place;
}

std::uint64_t Decimal::digitsFrom(int place) const {
  std::uint64_t number = 0;
  for (int next = highestPlace(); next >= place; --next) number = number * 10 + digit(next);
  return number;
}

}  // namespace rhizome::device
