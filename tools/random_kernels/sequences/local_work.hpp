// Work in memory that stays with one work-item. Each function turns a number into another.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "helpers.hpp"

namespace random_kernels {

template <class Range>
std::uint64_t foldAll(const Range& numbers) {
  std::uint64_t hash = 1;
  for (const auto number : numbers) fold(hash, number);
  return hash;
}

/// Mostly short, and now and then far longer.
inline std::size_t lengthFrom(std::uint64_t seed) { return seed % 29 == 0 ? 70 + seed % 200 : seed % 19; }

inline std::uint32_t scramble(std::uint64_t seed, std::size_t index) {
  return (seed + index) * 0x9E3779B97F4A7C15 >> 59;
}

template <class T, std::size_t most>
std::uint64_t growVector(std::uint64_t seed) {
  std::vector<T> numbers;
  for (std::size_t index = 0; index < most && index < lengthFrom(seed); ++index)
    numbers.push_back(scramble(seed, index));
  if (numbers.size() > 2) numbers.erase(numbers.begin() + 1);
  return foldAll(numbers);
}

template <class T, std::size_t most>
std::uint64_t sizeVector(std::uint64_t seed) {
  std::vector<T> counts(most, 1);
  for (std::size_t index = 0; index < lengthFrom(seed); ++index) counts[scramble(seed, index) % most] += 1;
  return foldAll(counts);
}

template <class T, std::size_t most>
std::uint64_t buildString(std::uint64_t seed) {
  std::string text = "ab";
  for (std::size_t index = 0; index < most && index < lengthFrom(seed); ++index)
    text += static_cast<char>('a' + scramble(seed, index));
  return foldAll(sizeof(T) < 4 ? text : text.substr(1) + text);
}

template <class T, std::size_t most>
std::uint64_t sortArray(std::uint64_t seed) {
  std::array<T, most> numbers;
  for (std::size_t index = 0; index < most; ++index) numbers[index] = scramble(seed, index);
  if constexpr (std::is_signed_v<T>)
    std::sort(numbers.begin(), numbers.end(), std::greater());
  else
    std::sort(numbers.begin(), numbers.begin() + seed % (most + 1));
  return foldAll(numbers);
}

template <class T, std::size_t most>
std::uint64_t sortVector(std::uint64_t seed) {
  std::vector<T> numbers(std::min(most, lengthFrom(seed)));
  for (std::size_t index = 0; index < numbers.size(); ++index) numbers[index] = scramble(seed, index);
  std::sort(numbers.begin(), numbers.end());
  return foldAll(numbers);
}

template <class T, std::size_t most>
std::uint64_t countKeys(std::uint64_t seed) {
  std::map<T, int> counts;
  for (std::size_t index = 0; index < most && index < lengthFrom(seed); ++index) ++counts[scramble(seed, index)];
  for (const auto& [key, count] : counts) fold(seed, key + count);
  return seed;
}

/// Each frame holds a value across the call.
template <class T, std::size_t most>
std::uint64_t descend(std::uint64_t seed, std::size_t depth = 0) {
  if (depth >= std::min(most, lengthFrom(seed))) return depth;
  const T held = scramble(seed, depth);
  std::uint64_t hash = descend<T, most>(seed, depth + 1);
  fold(hash, held);
  return hash ^ hash >> 7;
}

/// A callee writes to its caller's variable.
template <class T, std::size_t most>
std::uint64_t branch(std::uint64_t seed, std::size_t width = most, T* above = nullptr) {
  T own = scramble(seed, width);
  if (above) *above = scramble(seed, 0);
  if (width > 1 && seed % 5 != 0) {
    fold(seed, branch<T, most>(seed * 3 + 1, width / 2, &own));
    fold(seed, branch<T, most>(seed, width / 3, above));
  }
  fold(seed, own);
  return seed;
}

}  // namespace random_kernels
