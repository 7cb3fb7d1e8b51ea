// What a work-item takes from the host's process: the generators behind `rand` and `drand48`, and the clocks. The
// device library and the host backend both compute with these types, so that they agree.
#pragma once

#include <cstdint>

namespace rhizome::format {

/// The finalizer of SplitMix64: each bit of the result depends on each bit of `bits`.
constexpr std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// The generator of glibc's `rand` and `random`. Each word is the sum of those 31 and 3 places before it.
struct RandomState {
  static constexpr std::uint32_t length = 31;
  static constexpr std::uint32_t lag = 3;

  std::uint32_t words[length];
  std::uint32_t rear;

  bool operator==(const RandomState&) const = default;

  int next() {
    const std::uint32_t front = rear < length - lag ? rear + lag : rear + lag - length;
    const std::uint32_t sum = words[front] += words[rear];
    rear = rear == length - 1 ? 0 : rear + 1;
    return static_cast<int>(sum >> 1);
  }

  /// As `srand` does: the words come from the Lehmer generator, by Schrage's method, and ten rounds are discarded.
  void seed(std::uint32_t value) {
    auto word = static_cast<std::int32_t>(value == 0 ? 1 : value);
#pragma GCC unroll 1
    for (std::uint32_t& place : words) {
      place = static_cast<std::uint32_t>(word);
      word = 16807 * (word % 127773) - 2836 * (word / 127773);
      if (word < 0) word += INT32_MAX;
    }
    rear = 0;
#pragma GCC unroll 1
    for (std::uint32_t draw = 0; draw < 10 * length; ++draw) next();
  }

  /// Cheaper than `seed`, and has enough keys that no two items of a launch share a stream.
  void seedFromKey(std::uint64_t key) {
#pragma GCC unroll 1
    for (std::uint32_t& place : words) place = static_cast<std::uint32_t>(scrambled(key += 0x9e3779b97f4a7c15));
    words[0] |= 1;  // The full period needs an odd word.
    rear = 0;
  }
};

/// The generator of `drand48` and its relatives.
struct Rand48State {
  static constexpr std::uint64_t mask = (std::uint64_t{1} << 48) - 1;

  std::uint64_t value;
  std::uint64_t multiplier;
  std::uint64_t addend;

  bool operator==(const Rand48State&) const = default;

  std::uint64_t next() { return value = (value * multiplier + addend) & mask; }
  double nextReal() { return static_cast<double>(next()) * 0x1p-48; }
  long nextPositive() { return static_cast<long>(next() >> 17); }
  long nextSigned() { return static_cast<std::int32_t>(next() >> 16); }

  /// As `srand48` does.
  void seed(long number) { seedFromKey(static_cast<std::uint64_t>(number) << 16 | 0x330e); }
  void seedFromKey(std::uint64_t key) { *this = {key & mask, 0x5deece66d, 11}; }
};

struct Generators {
  RandomState random;
  Rand48State rand48;

  bool operator==(const Generators&) const = default;
};

inline constexpr std::int64_t nanosecondsPerSecond = 1'000'000'000;
/// How far an item's clocks advance when it reads one. A shorter step would make a loop that waits for seconds slow.
inline constexpr std::int64_t clockStep = 1'000'000;
/// Linux numbers its clocks from `CLOCK_REALTIME`, 0, to `CLOCK_BOOTTIME`, 7.
inline constexpr int clockCount = 8;

/// Times that are centuries away count as equal, so that the sum of two does not overflow.
constexpr std::int64_t nanosecondsIn(std::int64_t seconds, std::int64_t nanoseconds) {
  constexpr std::int64_t mostSeconds = INT64_MAX / nanosecondsPerSecond / 2;
  return (seconds < mostSeconds ? seconds : mostSeconds) * nanosecondsPerSecond + nanoseconds;
}

/// The host fills in only the parts that the kernel uses.
struct Environment {
  Generators generators;                 ///< The host's. Item 0 draws from these, and they go back.
  std::uint64_t seed;                    ///< For the other items.
  std::int64_t clockStarts[clockCount];  ///< In nanoseconds.

  /// What seeds the item with this linear id. In a launch in steps, ids repeat from step to step.
  [[nodiscard]] std::uint64_t keyOf(std::uint64_t item, std::uint64_t step) const {
    return scrambled(scrambled(seed + step) + item);
  }
};

/// Where items that wait for a mutex leave the probes that find a deadlock ("stdlib-cl/locks.cpp"). It starts as zeros.
struct ProbeTable {
  static constexpr std::uint32_t length = 1024;

  std::uint64_t entries[length];
  std::uint32_t lastTicket;
};

/// From a launch's `Environment` to its `ProbeTable`.
inline constexpr std::uint64_t probeTableOffset = 256;
static_assert(sizeof(Environment) <= probeTableOffset);

}  // namespace rhizome::format
