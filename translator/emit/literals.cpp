// Prints small numbers in decimal, and masks and large numbers in hexadecimal.
#include "translator/emit/literals.hpp"

#include <array>
#include <charconv>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

template <class Real>
std::string shortestDecimal(Real value) {
  std::array<char, 32> buffer{};
  const std::string digits(buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string unsignedDigits(const llvm::APInt& value) {
  constexpr std::uint64_t largestDecimal = 10'000'000;
  const bool readsAsBits =
      value.uge(largestDecimal) || (value.ugt(255) && (value.isShiftedMask() && !value.isPowerOf2()));
  return readsAsBits ? "0x" + llvm::utohexstr(value.getZExtValue(), true) : std::to_string(value.getZExtValue());
}

}  // namespace

Expression integerLiteral(const llvm::APInt& value, Sign sign) {
  const unsigned bits = value.getBitWidth();
  const auto literal = [sign](std::string text) {
    return Expression{Expression::Form::Literal, std::move(text), {}, sign};
  };
  if (bits == 1) return literal(value.isOne() ? "true" : "false");
  if (sign == Sign::Unsigned) return literal(unsignedDigits(value) + (bits == 64 ? "UL" : bits == 32 ? "u" : ""));
  // C reads the most negative number as the negation of one that is too large.
  if (bits >= 32 && value.isMinSignedValue()) return literal(bits == 64 ? "LONG_MIN" : "INT_MIN");
  return literal(std::to_string(value.getSExtValue()) + (bits == 64 ? "L" : ""));
}

Expression floatLiteral(const llvm::APFloat& value) {
  const bool isFloat = &value.getSemantics() == &llvm::APFloat::IEEEsingle();
  if (!value.isFinite() || value.isDenormal())
    return callOf(isFloat ? "as_float" : "as_double", {integerLiteral(value.bitcastToAPInt(), Sign::Unsigned)});
  return {Expression::Form::Literal,
          isFloat ? shortestDecimal(value.convertToFloat()) + "f" : shortestDecimal(value.convertToDouble())};
}

}  // namespace rhizome::translator
