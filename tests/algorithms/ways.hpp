// Runs each test of the algorithms in every way that they can run.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <random>
#include <rhizome/algorithm.hpp>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {

enum class Way : std::uint8_t { Serial, Tiled, Mirror, Host };

class Algorithms : public ::testing::TestWithParam<Way> {
 protected:
  Algorithms() {
    if (GetParam() == Way::Serial || GetParam() == Way::Tiled)
      setenv("RHIZOME_ALGORITHMS", GetParam() == Way::Tiled ? "tiled" : "serial", 1);
  }
  ~Algorithms() override { unsetenv("RHIZOME_ALGORITHMS"); }

  [[nodiscard]] rhizome::detail::OneDevice on() {
    return GetParam() == Way::Mirror ? rhizome::detail::OneDevice(mirror) : rhizome::detail::OneDevice(chosen);
  }

  /// Brings the results to the host, which may then change them.
  void finish() {
    mirror.pull();
    mirror.clear();
  }

  /// The lengths at the edges of runs and tiles, and random ones, up to `most`.
  std::vector<std::size_t> lengths(std::size_t most = 200'000) {
    std::vector<std::size_t> all{0, 1, 2, 16, 17, 256, 257, 4095, 4096, 4097, 8192, 65'537, most};
    std::erase_if(all, [&](std::size_t length) { return length > most; });
    for (std::size_t limit = most; limit > 10; limit /= 6) all.push_back(random() % limit);
    return all;
  }

  /// From `-spread` to `spread`.
  template <class T = int>
  std::vector<T> numbers(std::size_t length, std::int64_t spread = 1000) {
    std::vector<T> all(length);
    for (T& number : all) number = static_cast<T>(std::uniform_int_distribution(-spread, spread)(random));
    return all;
  }

  /// Some are stored inline and some on the heap, and many are equal.
  std::vector<std::string> words(std::size_t length) {
    std::vector<std::string> all(length);
    for (std::string& word : all) word.assign(random() % 30, static_cast<char>('a' + random() % 3));
    return all;
  }

  rhizome::Device chosen = GetParam() == Way::Host ? rhizome::Device::host() : testDevice();
  rhizome::Mirror mirror{chosen};
  std::mt19937_64 random{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
};

/// Like `EXPECT_EQ`, but it names the length and the first difference instead of printing two long ranges.
template <class Actual, class Expected>
::testing::AssertionResult same(const Actual& actual, const Expected& expected) {
  const auto [left, right] = std::ranges::mismatch(actual, expected);
  return ::testing::AssertionResult(left == actual.end() && right == expected.end())
         << "of " << actual.size() << " and " << expected.size() << " elements, the first " << left - actual.begin()
         << " agree";
}

}  // namespace rhizome::testing
