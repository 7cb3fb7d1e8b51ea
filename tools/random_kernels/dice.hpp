// Random choices that are the same on every machine, and that favour the runtime's thresholds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace random_kernels {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// Both ends are included.
  std::size_t between(std::size_t low, std::size_t high) { return low + engine_() % (high - low + 1); }
  bool oneIn(std::size_t count) { return between(1, count) == 1; }
  std::size_t oneOf(std::initializer_list<std::size_t> all) { return all.begin()[between(0, all.size() - 1)]; }

  /// The start, the end or the middle, equally often.
  std::size_t position(std::size_t low, std::size_t high) { return oneOf({low, high, between(low, high)}); }

  /// A length for an array.
  std::size_t length(std::size_t elementBytes) {
    constexpr std::size_t kibibyte = 1024;
    if (oneIn(2)) return oneOf({15, 16, between(4, 100), between(4, 100)});  // A short string holds 15.
    if (oneIn(400)) return around(16 * kibibyte * kibibyte / elementBytes);  // A slot of the pinned ring.
    if (oneIn(20)) return around(kibibyte * kibibyte / elementBytes);        // The smallest device buffer.
    if (oneIn(2)) return around(256 * kibibyte / elementBytes);              // Direct transfers.
    // The gaps that a mirror bridges, a split launch's lines, the gaps that `run` bridges, a mirror's large blocks.
    return around(oneOf({256, kibibyte, 4 * kibibyte, 16 * kibibyte, 64 * kibibyte}) / elementBytes);
  }

  /// A length for an array of objects with pointers.
  std::size_t rowCount() {
    if (oneIn(60)) return around(8192);                          // The objects that one task reads back.
    if (oneIn(3)) return around(1024);                           // Packed rows.
    return oneIn(5) ? around(oneOf({64, 256})) : between(1, 4);  // A mirror's few segments; a batch of rows.
  }

 private:
  std::size_t around(std::size_t threshold) { return oneOf({threshold - 1, threshold, threshold + between(1, 40)}); }

  std::mt19937_64 engine_;
};

}  // namespace random_kernels
