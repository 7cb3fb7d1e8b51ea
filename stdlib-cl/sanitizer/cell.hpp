// A cell describes one access of some bytes of a word. It is 64 bits, so that it can be replaced atomically:
//
//   work-item | time | position | hash of the value written | atomic | write | a bit for each byte
//
// The launch sets the widths of the first three, and the hash has the rest.
#pragma once

#include <algorithm>

#include "stdlib-cl/sanitizer/clocks.hpp"

namespace rhizome::device::sanitizer {

class Cell {
 public:
  explicit Cell(std::uint64_t bits) : bits_(bits) {}

  /// An access by this work-item, now. `value` has the written bytes in their places, and zeros in the others.
  static Cell of(std::uint32_t bytes, std::uint32_t flags, std::uint32_t value, std::uint32_t position) {
    const Moment moment = now();
    const std::uint32_t hash = value * goldenRatio >> (32 - std::min<std::uint64_t>(positionShift() - hashShift, 32));
    return Cell(moment.item << itemShift() | std::uint64_t{moment.time} << timeShift() |
                (position & maskOf(layout().positionBits)) << positionShift() | std::uint64_t{hash} << hashShift |
                (flags & kindMask) << kindShift | bytes);
  }

  [[nodiscard]] std::uint64_t bits() const { return bits_; }
  [[nodiscard]] bool isEmpty() const { return bits_ == 0; }
  [[nodiscard]] bool isWrite() const { return (kind() & format::writeAccess) != 0; }
  [[nodiscard]] bool isAtomic() const { return (kind() & format::atomicAccess) != 0; }
  [[nodiscard]] std::uint32_t kind() const { return bits_ >> kindShift & kindMask; }
  [[nodiscard]] Moment moment() const {
    return {bits_ >> itemShift(), static_cast<std::uint32_t>(bits_ >> timeShift() & maskOf(layout().timeBits))};
  }
  /// `noPosition` becomes a number past the last position.
  [[nodiscard]] std::uint32_t position() const { return bits_ >> positionShift() & maskOf(layout().positionBits); }

  [[nodiscard]] unsigned firstByte() const { return __builtin_ctz(bits_); }
  [[nodiscard]] std::uint32_t bytesSharedWith(Cell other) const { return bits_ & other.bits_ & bytesMask; }
  [[nodiscard]] bool covers(Cell other) const { return (other.bits_ & ~bits_ & bytesMask) == 0; }
  [[nodiscard]] bool hasSameItem(Cell other) const { return (bits_ ^ other.bits_) >> itemShift() == 0; }
  [[nodiscard]] bool hasSameMoment(Cell other) const { return (bits_ ^ other.bits_) >> timeShift() == 0; }
  /// Whether both are of one kind, and if they are plain writes, of one value.
  [[nodiscard]] bool hasSameEffect(Cell other) const {
    return ((bits_ ^ other.bits_) & maskOf(positionShift())) >> kindShift == 0;
  }

 private:
  static constexpr std::uint32_t bytesMask = (1U << format::shadowWordBytes) - 1;
  static constexpr std::uint32_t kindMask = format::writeAccess | format::atomicAccess;
  static constexpr unsigned kindShift = format::shadowWordBytes;
  static constexpr unsigned hashShift = 64 - format::freeCellBits;
  static constexpr std::uint32_t goldenRatio = 0x9E3779B1;  // For Fibonacci hashing.

  static std::uint64_t maskOf(std::uint64_t width) { return (std::uint64_t{1} << width) - 1; }
  static std::uint64_t itemShift() { return 64 - layout().itemBits; }
  static std::uint64_t timeShift() { return itemShift() - layout().timeBits; }
  static std::uint64_t positionShift() { return timeShift() - layout().positionBits; }

  std::uint64_t bits_;
};

}  // namespace rhizome::device::sanitizer
