#include "runtime/types/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>

namespace rhizome::runtime {

Number::Number(const Plan& plan, const std::byte* bytes) : kind_(plan.type->kind), width_(plan.size * CHAR_BIT) {
  std::memcpy(&bits_, bytes, plan.size);
}

Number::Number(const Subobject& part, const std::byte* bytes) : kind_(part.plan->type->kind), width_(part.bitWidth) {
  for (unsigned bit = 0; bit < width_; ++bit) {
    const unsigned place = part.bitOffset + bit;
    bits_ |= (std::to_integer<unsigned>(bytes[place / CHAR_BIT]) >> place % CHAR_BIT & Bits{1}) << bit;
  }
}

std::string Number::text() const {
  if (kind_ == format::Kind::Bool && bits_ <= 1) return fmt::to_string(bits_ == 1);
  if (kind_ == format::Kind::Signed) return fmt::to_string(static_cast<__int128>((bits_ ^ signBit()) - signBit()));
  if (kind_ != format::Kind::Float) return fmt::to_string(bits_);
  return width_ <= 32 ? fmt::to_string(static_cast<float>(real())) : fmt::to_string(real());
}

std::uint64_t Number::ulpsFrom(const Number& other) const {
  if (kind_ != format::Kind::Float || !std::isfinite(real()) || !std::isfinite(other.real())) return 0;
  const std::uint64_t own = bits_ & ~signBit();
  const std::uint64_t others = other.bits_ & ~signBit();
  const bool haveSameSign = ((bits_ ^ other.bits_) & signBit()) == 0;
  return haveSameSign ? std::max(own, others) - std::min(own, others) : own + others;
}

bool Number::agreesWith(const Number& other, const Tolerance& tolerance) const {
  if (bits_ == other.bits_) return true;
  if (kind_ != format::Kind::Float) return false;
  const double a = real();
  const double b = other.real();
  if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
  // Only 0 and -0 are no steps apart. Any tolerance lets them agree, but an exact comparison does not.
  if (tolerance.ulps == 0 && tolerance.relative == 0 && tolerance.absolute == 0) return false;
  return ulpsFrom(other) <= tolerance.ulps || std::abs(a - b) <= tolerance.absolute ||
         std::abs(a - b) <= tolerance.relative * std::max(std::abs(a), std::abs(b));
}

double Number::real() const {
  if (width_ == 16) return std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits_));
  if (width_ == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits_));
  return std::bit_cast<double>(static_cast<std::uint64_t>(bits_));
}

}  // namespace rhizome::runtime
