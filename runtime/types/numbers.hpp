// Reads, prints and compares the numbers at the leaves of a graph.
#pragma once

#include <string>

#include "rhizome/report.hpp"
#include "runtime/types/plan.hpp"

namespace rhizome::runtime {

[[nodiscard]] inline bool isNumber(const Plan& plan) { return plan.type->kind <= format::Kind::Float; }

class Number {
 public:
  using Bits = unsigned __int128;

  Number(const Plan& plan, const std::byte* bytes);
  /// The bit-field `part`, whose first byte is at `bytes`.
  Number(const Subobject& part, const std::byte* bytes);

  [[nodiscard]] Bits bits() const { return bits_; }
  [[nodiscard]] std::string text() const;
  /// How many representable values apart two finite floating-point numbers are; 0 for all others.
  [[nodiscard]] std::uint64_t ulpsFrom(const Number& other) const;
  [[nodiscard]] bool agreesWith(const Number& other, const Tolerance& tolerance) const;

 private:
  [[nodiscard]] double real() const;
  [[nodiscard]] Bits signBit() const { return Bits{1} << (width_ - 1); }

  format::Kind kind_;
  unsigned width_;
  Bits bits_ = 0;
};

}  // namespace rhizome::runtime
