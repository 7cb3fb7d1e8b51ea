// Text on its way into a buffer. What does not fit is counted but not stored.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "stdlib-cl/text/characters.hpp"

namespace rhizome::device {

class Writer {
 public:
  Writer(char* buffer, std::size_t capacity) : buffer_(buffer), capacity_(capacity) {}

  std::size_t length() const { return length_; }
  std::size_t stored() const { return std::min(length_, capacity_); }

  void put(char c) {
    if (length_ < capacity_) buffer_[length_] = c;
    ++length_;
  }

  void put(const char* text) {
    while (*text) put(*text++);
  }

  /// With leading zeros up to `leastDigits`.
  void putNumber(std::uint64_t number, unsigned base, int leastDigits) {
    int digits = 0;
    for (std::uint64_t rest = number; rest != 0; rest /= base) ++digits;
    const std::size_t start = length_;
    length_ += std::max(digits, leastDigits);
    for (std::size_t at = length_; at-- > start; number /= base)
      if (at < capacity_) buffer_[at] = digitCharacter(number % base);
  }

  void insert(std::size_t position, std::size_t count, char fill) {
    length_ += count;
    for (std::size_t at = stored(); at-- > position;) buffer_[at] = at >= position + count ? buffer_[at - count] : fill;
  }

  void capitalizeFrom(std::size_t position) {
    for (; position < stored(); ++position) buffer_[position] = static_cast<char>(toUpper(buffer_[position]));
  }

 private:
  char* buffer_;
  std::size_t capacity_;
  std::size_t length_ = 0;
};

}  // namespace rhizome::device
